package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"reins/configs"
)

// prompt asks questions. Once the input has ended or ctx is done, err says so, and every answer is empty.
type prompt struct {
	ctx      context.Context
	p        configs.SetupPhrases
	lines    *bufio.Scanner
	keyboard *os.File // nil unless the input is a terminal
	out      io.Writer
	listed   map[string]bool // the long lists that are already on the screen
	err      error
}

func newPrompt(ctx context.Context, p configs.SetupPhrases, in io.Reader, out io.Writer) *prompt {
	q := &prompt{ctx: ctx, p: p, lines: bufio.NewScanner(in), out: out, listed: map[string]bool{}}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		q.keyboard = file
	}
	return q
}

func (q *prompt) say(text string) {
	if q.err == nil {
		_, q.err = fmt.Fprintln(q.out, text)
	}
}

func (q *prompt) readLine(hidden bool) (string, error) {
	if hidden && q.keyboard != nil {
		typed, err := term.ReadPassword(int(q.keyboard.Fd()))
		return string(typed), err
	}
	if !q.lines.Scan() {
		return "", cmp.Or(q.lines.Err(), io.EOF)
	}
	return q.lines.Text(), nil
}

func (q *prompt) read(question, fallback string, hidden bool) string {
	if q.err != nil {
		return ""
	}
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	if q.keyboard != nil { // or Ctrl-C at a secret would leave the terminal without its echo
		if state, err := term.GetState(int(q.keyboard.Fd())); err == nil {
			defer term.Restore(int(q.keyboard.Fd()), state) //nolint:errcheck // nothing more could be done
		}
	}
	_, _ = fmt.Fprint(q.out, question+": ") // the next line that is said reports it
	var line string
	done := make(chan error, 1)
	go func() { // a read cannot be interrupted, but after Ctrl-C the process ends
		var err error
		line, err = q.readLine(hidden)
		done <- err
	}()
	select {
	case q.err = <-done:
	case <-q.ctx.Done():
		q.err = q.ctx.Err()
	}
	if hidden || q.keyboard == nil || q.err != nil {
		_, _ = fmt.Fprintln(q.out)
	}
	if errors.Is(q.err, io.EOF) {
		q.err = errors.New(q.p.InputEnded)
	}
	if q.err != nil {
		return ""
	}
	return clean(line)
}

// optional returns fallback for an empty line.
func (q *prompt) optional(question, fallback string) string {
	return cmp.Or(q.read(question, fallback, false), fallback)
}

func (q *prompt) insist(ask func() string) string {
	for {
		if answer := ask(); answer != "" || q.err != nil {
			return answer
		}
		q.say(q.p.Needed)
	}
}

func (q *prompt) text(question, fallback string) string {
	return q.insist(func() string { return q.optional(question, fallback) })
}

// secret returns earlier for an empty line. If the file has one, an empty answer stands for that.
func (q *prompt) secret(question, earlier string, inFile bool) string {
	if earlier != "" || inFile {
		return cmp.Or(q.read(question, q.p.KeyKept, true), earlier)
	}
	return q.insist(func() string { return q.read(question, "", true) })
}

func (q *prompt) confirm(question string, fallback bool) bool {
	for q.err == nil {
		switch answer := strings.ToLower(q.read(question, map[bool]string{true: "Y/n", false: "y/N"}[fallback], false)); {
		case answer == "":
			return fallback && q.err == nil
		case slices.Contains([]string{"y", "yes", "是", "好", "要", "保留", "继续"}, answer):
			return true
		case slices.Contains([]string{"n", "no", "否", "不", "不要"}, answer):
			return false
		}
		q.say(fmt.Sprintf(q.p.NotAChoice, "y, n"))
	}
	return false
}

// shortMenu is the most options that are listed again. More would push a failure off the screen.
const shortMenu = 6

type option struct{ name, about string }

// choose takes an option's number or name. It also takes any answer that other, if not nil, accepts.
func (q *prompt) choose(question, fallback string, options []option, other func(string) bool) string {
	var names []string
	var list strings.Builder
	for i, o := range options {
		names = append(names, o.name)
		list.WriteString(strings.TrimRight(fmt.Sprintf("  %2d  %-11s %s", i+1, o.name, o.about), " ") + "\n")
	}
	if menu := strings.TrimSuffix(list.String(), "\n"); menu != "" && !q.listed[menu] {
		q.listed[menu] = len(options) > shortMenu
		q.say(menu)
	}
	for q.err == nil {
		answer := q.text(question, fallback)
		if n, err := strconv.Atoi(strings.TrimRight(answer, ".。、")); err == nil && n >= 1 && n <= len(names) {
			return names[n-1]
		} else if slices.Contains(names, strings.ToLower(answer)) {
			return strings.ToLower(answer)
		} else if other != nil && other(answer) {
			return answer
		}
		q.say(fmt.Sprintf(q.p.NotAChoice, strings.Join(names, ", ")))
	}
	return ""
}
