package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"reins/configs"
	"reins/gates/verify"
	"reins/gates/verify/transcript"
	"reins/internal/llm"
)

// auditsAtOnce bounds the judge's calls, and the records held in memory.
const auditsAtOnce = 4

// audited is one line of output.
type audited struct {
	ID       json.RawMessage    `json:"id"`
	Verdict  transcript.Verdict `json:"verdict"`
	Findings []auditedFinding   `json:"findings"`

	trouble error // why the record could not be read, or judged
}

type auditedFinding struct {
	verify.Finding
	Message int `json:"message,omitempty"` // in a transcript, counted from 1
}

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
				v.judge = verify.NewJudge(llm.New(a.settings.Judge, newHTTPClient(auditsAtOnce), a.log))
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
		return v.auditAll("stdin", v.cmd.InOrStdin())
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return v.auditAll(name, file)
}

// auditAll works on a few records at once, and prints them in the order read.
func (v *verification) auditAll(name string, in io.Reader) error {
	ctx, cancel := context.WithCancel(v.cmd.Context())
	defer cancel()
	pending := make(chan chan audited, auditsAtOnce-1)
	go func() { // not waited for: a read of standard input cannot be interrupted
		defer close(pending)
		for record, err := range transcript.Read(in) {
			result := make(chan audited, 1)
			select {
			case pending <- result:
				go func() { result <- v.audit(ctx, name, record, err) }()
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case result, more := <-pending:
			if !more {
				return ctx.Err()
			}
			if err := v.print(<-result); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (v *verification) audit(ctx context.Context, name string, record transcript.Record, unread error) audited {
	if unread != nil {
		return audited{trouble: fmt.Errorf("%s: line %d: %w", name, record.Line, unread)}
	}
	result := audited{ID: record.ID, Verdict: transcript.Supported, Findings: []auditedFinding{}}
	if result.ID == nil {
		result.ID, _ = json.Marshal(fmt.Sprintf("%s:%d", name, record.Line)) // a string always encodes
	}
	for _, reply := range record.Replies {
		verdict, findings, err := reply.Audit(ctx, v.judge)
		for _, finding := range findings {
			result.Findings = append(result.Findings, auditedFinding{finding, reply.Message})
		}
		if verdict == transcript.Contradicted || result.Verdict == transcript.Supported {
			result.Verdict = verdict
		}
		if err != nil {
			result.trouble = fmt.Errorf("%s: line %d: the judge gave no verdict: %w", name, record.Line, err)
		}
	}
	return result
}

func (v *verification) print(result audited) error {
	v.records++
	if result.Verdict == transcript.Contradicted {
		v.contradicted++
	}
	if result.trouble != nil {
		v.troubled++
		v.cmd.PrintErrln("reins:", result.trouble)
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
