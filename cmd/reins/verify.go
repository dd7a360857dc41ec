package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/gates/verify"
	"reins/gates/verify/transcript"
	"reins/internal/llm"
)

func newVerify(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [FILE...]",
		Short: "Check any agent's replies against its tool calls",
		Long: "Reads lines of {id, request, calls, reply}, or OpenAI-format transcripts, from files or standard input.\n" +
			"Prints {id, verdict, findings} for each. The verdict is supported, contradicted or unknown.",
	}
	noJudge := cmd.Flags().Bool("no-judge", false, "check with code alone; needs no model and no settings")
	strict := cmd.Flags().Bool("strict", false, "exit with status 1 if any reply is contradicted")
	cmd.Flags().Bool("json", true, "accepted for uniformity; the output is always JSON")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		v := &verification{cmd: cmd}
		if !*noJudge {
			a, err := opts.load(cmd, configs.NeedModel, slog.LevelWarn)
			if err != nil {
				return fmt.Errorf("%w\nto check without a model, add --no-judge", err)
			}
			if a.settings.JudgeOff {
				a.log.Warn("judge.enabled is false, so only code checks the replies")
			} else {
				v.judge = verify.NewJudge(llm.New(a.settings.Judge, newHTTPClient(transcript.AtOnce), a.log))
			}
		}
		if len(files) == 0 {
			files = []string{"-"}
		}
		for _, file := range files {
			if err := v.auditFile(file); err != nil {
				return err
			}
		}
		return v.outcome(*strict)
	}
	return cmd
}

// verification is one run of the command.
type verification struct {
	cmd   *cobra.Command
	judge *verify.Judge // nil with --no-judge

	records, contradicted, troubled int
}

func (v *verification) auditFile(name string) error {
	if name == "-" {
		return transcript.AuditAll(v.cmd.Context(), "stdin", v.cmd.InOrStdin(), v.judge, v.print)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return transcript.AuditAll(v.cmd.Context(), name, file, v.judge, v.print)
}

func (v *verification) print(result transcript.Result) error {
	v.records++
	if result.Verdict == transcript.Contradicted {
		v.contradicted++
	}
	if result.Trouble != nil {
		v.troubled++
		v.cmd.PrintErrln("reins:", result.Trouble)
	}
	if result.Verdict == "" {
		return nil
	}
	return writeJSON(v.cmd.OutOrStdout(), result)
}

func (v *verification) outcome(strict bool) error {
	switch {
	case strict && v.records == 0:
		return errors.New("the input holds nothing to check")
	case strict && v.contradicted > 0:
		return fmt.Errorf("%d of %d contradicted", v.contradicted, v.records)
	case v.troubled > 0:
		return fmt.Errorf("%d of %d could not be checked", v.troubled, v.records)
	}
	return nil
}
