package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"reins/internal/clip"
	"reins/internal/datadir"
	"reins/internal/literal"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/selfmodify/settings"
	"reins/tasks"
	"reins/tasks/proposal"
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
		added, err := library.Add(args[0], *replace)
		if source, _ := opts.source(); err == nil { // it has just been read
			if url, _ := (settings.Editor{Source: source}).DatabaseURL(); url != "" {
				add.PrintErrln("Each node has its own skills folder, so add this on the others too.")
			}
		}
		return added, err
	})

	over(&cobra.Command{Use: "check [NAME | PATH]", Short: "Check one skill, or all; fail if any is broken", Args: cobra.MaximumNArgs(1)}, "ok",
		func(library *skills.Library, args []string) ([]skills.Skill, error) {
			if len(args) == 0 {
				return library.All(), nil
			} else if skill, found := library.Find(args[0]); found {
				return []skills.Skill{skill}, nil
			}
			return library.Check(args[0])
		})
	return cmd
}

// withLibrary works before there is a database, too.
func (o *options) withLibrary(cmd *cobra.Command, use func(*skills.Library) error) error {
	open := func(a *app) error {
		e := &engine{app: a, office: newOffice(a.settings)}
		e.skills = e.newLibrary()
		if _, err := e.newDispatcher(); err != nil { // for the names of the tools
			return err
		}
		return use(e.skills)
	}
	err := o.with(cmd, onlyLooks, slog.LevelError, open)
	if !errors.Is(err, datadir.ErrEmpty) {
		return err
	}
	a, err := o.load(cmd, onlyLooks, slog.LevelError)
	if err != nil {
		return err
	}
	return open(a)
}

func (e *engine) newLibrary() *skills.Library {
	dir, _ := filepath.Abs(filepath.Join(e.dir, "skills")) // it fails only where the data folder cannot be found either
	library := skills.NewLibrary(dir, e.log)
	library.IsTool = func(pattern string) bool { return e.isTool(pattern) || strings.Contains(pattern, toolcall.OfServer) }
	if e.db != nil {
		library.Approved = e.approvedSkills
	}
	return library
}

func (a *app) approvedSkills() (approved []skills.Approved, _ error) {
	err := a.db.Read(context.Background(), func(tx *store.Tx) error {
		all, err := proposal.OnSkills(tx)
		for _, p := range all {
			if p.Status == tasks.Approved {
				approved = append(approved, skills.Approved{Proposal: p.ID, Name: p.Basis.Skill.Name, Text: p.Text, IsEdit: p.Kind == proposal.SkillEdit})
			}
		}
		return err
	})
	return approved, err
}

func writeSkill(out io.Writer, skill skills.Skill, done string, asJSON bool) error {
	if asJSON {
		return writeJSON(out, skill)
	}
	lines := []string{fmt.Sprintf("%-24s %-8s %s", skill.Name, cmp.Or(done, skill.Origin()), clip.Line(skill.Description, 100))}
	if skill.Broken != "" {
		lines[0] = fmt.Sprintf("%-24s %-8s %s", skill.Name, "failed", skill.Broken)
	}
	if skill.Proposal != 0 {
		lines = append(lines, fmt.Sprint("  from proposal ", skill.Proposal))
	}
	for _, edit := range skill.Edits {
		lines = append(lines, fmt.Sprint("  edited by proposal ", edit))
	}
	for _, warning := range skill.Warnings {
		lines = append(lines, "  warning: "+warning)
	}
	_, err := fmt.Fprintln(out, literal.Printable(strings.Join(lines, "\n")))
	return err
}
