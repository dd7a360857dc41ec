package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"reins/bot/terminal"
	"reins/internal/clip"
	"reins/tasks/skills"
)

func newSkills(opts *options) *cobra.Command {
	cmd, asJSON := newListings("skills", "List, add and check skills")
	// over prints the skills that find gives. A broken one fails the command, unless it only lists.
	over := func(sub *cobra.Command, done string, find func(*skills.Library, []string) ([]skills.Skill, error)) {
		sub.RunE = func(cmd *cobra.Command, args []string) error {
			return opts.withLibrary(cmd, func(library *skills.Library) error {
				all, err := find(library, args)
				broken := 0
				for _, skill := range all {
					if err = cmp.Or(err, writeSkill(cmd.OutOrStdout(), skill, done, *asJSON)); skill.Broken != "" {
						broken++
					}
				}
				if err == nil && broken > 0 && done != "" {
					err = fmt.Errorf("%d of %d skills cannot be used", broken, len(all))
				}
				return err
			})
		}
		cmd.AddCommand(sub)
	}
	over(&cobra.Command{Use: "list", Short: "List the skills, and the broken ones with their causes", Args: cobra.NoArgs}, "",
		func(library *skills.Library, _ []string) ([]skills.Skill, error) { return library.All(), nil })

	add := &cobra.Command{Use: "add PATH", Short: "Copy in a SKILL.md, or the skills in a folder or zip", Args: cobra.ExactArgs(1)}
	replace := add.Flags().Bool("replace", false, "replace a skill of the same name")
	over(add, "added", func(library *skills.Library, args []string) ([]skills.Skill, error) {
		return library.Add(args[0], *replace)
	})

	over(&cobra.Command{Use: "check [NAME | PATH]", Short: "Check one skill, or all; fail if any is broken", Args: cobra.MaximumNArgs(1)}, "ok",
		func(library *skills.Library, args []string) ([]skills.Skill, error) {
			if len(args) == 0 {
				return library.All(), nil
			} else if skill, found := library.Find(args[0]); found {
				return []skills.Skill{skill}, nil
			}
			return skills.Check(args[0])
		})
	return cmd
}

// withLibrary works before there is a database, too.
func (o *options) withLibrary(cmd *cobra.Command, use func(*skills.Library) error) error {
	err := o.with(cmd, onlyLooks, slog.LevelError, func(a *app) error { return use(a.library()) })
	if !errors.Is(err, errNoData) {
		return err
	}
	a, err := o.load(cmd, onlyLooks, slog.LevelError)
	if err != nil {
		return err
	}
	return use(a.library())
}

func writeSkill(out io.Writer, skill skills.Skill, done string, asJSON bool) error {
	if asJSON {
		return writeJSON(out, skill)
	}
	lines := []string{fmt.Sprintf("%-24s %-8s %s", skill.Name, cmp.Or(done, skill.Origin()), clip.Line(skill.Description, 100))}
	if skill.Broken != "" {
		lines[0] = fmt.Sprintf("%-24s %-8s %s", skill.Name, "failed", skill.Broken)
	}
	for _, warning := range skill.Warnings {
		lines = append(lines, "  warning: "+warning)
	}
	_, err := fmt.Fprintln(out, terminal.Printable(strings.Join(lines, "\n")))
	return err
}
