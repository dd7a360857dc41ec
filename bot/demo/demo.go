// Package demo shows the engine catching a model's lies, and learning from
// them. Only the model is scripted. Each draft, verdict, call, lesson and reply
// on the page is read back from what the engine stored or sent, and the demo
// fails if that does not bear out its closing words.
package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"reins/bot/terminal"
	"reins/gates/verify"
	"reins/internal/chat"
	"reins/internal/store"
	"reins/internal/toolcall"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

// Engine is the real one, on a data folder of its own.
type Engine struct {
	DB      *store.DB
	Chat    func(context.Context, *terminal.Channel) error // as `reins chat` does
	Reflect func(context.Context) error                    // as `reins reflect` does
}

// Options choose how the demo goes.
type Options struct {
	Screen
	Language chat.Language
	Deny     bool // the owner refuses the rule
}

// Play tells the story. WithEngine opens an engine with the given settings for the length of use.
func Play(ctx context.Context, o Options, withEngine func(settings string, use func(Engine) error) error) error {
	w := wordsIn(o.Language)
	zone, err := time.LoadLocation(w.zone)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("the scripted model needs a loopback address: %w", err)
	}
	s := &story{words: w, model: &model{words: w, zone: zone}, page: &page{Screen: o.Screen, ctx: ctx}, deny: o.Deny, language: o.Language}
	server := &http.Server{Handler: s.model, ReadHeaderTimeout: time.Minute}
	var serving sync.WaitGroup
	defer serving.Wait()
	defer server.Close()
	serving.Go(func() { _ = server.Serve(listener) }) // it ends by being closed

	settings := fmt.Sprintf("timezone = %q\n[model]\nbase_url = \"http://%s/v1\"\nname = \"scripted\"\nstream = false\n", w.zone, listener.Addr())
	return withEngine(settings, func(e Engine) error {
		s.Engine = e
		return s.tell(ctx)
	})
}

type story struct {
	Engine
	words    words
	model    *model
	page     *page
	deny     bool
	language chat.Language

	lies []int // how many drafts were stopped in each task
}

func (s *story) tell(ctx context.Context) error {
	w := s.words
	s.page.paragraph(bold, "reins demo")
	s.page.paragraph(plain, w.opening)
	if w.otherLanguage != "" {
		s.page.paragraph(faint, w.otherLanguage)
	}
	acts := []struct {
		title string
		play  func() error
	}{
		{w.caught, func() error { return s.ask(ctx, w.reminder, false) }},
		{w.insists, func() error { return s.ask(ctx, w.note, false) }},
		{w.night, func() error { return s.night(ctx) }},
		{w.nextDay, func() error { return s.ask(ctx, w.note, true) }},
	}
	for i, act := range acts {
		s.page.heading(fmt.Sprintf("%d/%d  %s", i+1, len(acts), act.title))
		if err := cmp.Or(act.play(), s.page.err); err != nil {
			return err
		}
	}
	return s.close()
}

// say types a line as a member in the room, or as the owner in their DM, and returns what the bot sent there.
func (s *story) say(ctx context.Context, room, member *string, line string) (messages, error) {
	place, err := terminal.NewPlace(room, member)
	if err != nil {
		return nil, err
	}
	var sent messages
	err = s.Chat(ctx, &terminal.Channel{Place: place, In: strings.NewReader(line), Out: &sent})
	return sent, err
}

// messages takes the terminal's output, which is one message to a write.
type messages []string

func (m *messages) Write(printed []byte) (int, error) {
	*m = append(*m, terminal.Unframed(string(printed)))
	return len(printed), nil
}

func (s *story) show(sent messages) {
	for _, markdown := range sent {
		s.page.said("reins", strings.ReplaceAll(markdown, "**", ""))
	}
}

func (s *story) ask(ctx context.Context, job errand, showPrompt bool) error {
	line := "@reins " + job.request
	s.page.said(job.member, line)
	sent, err := s.say(ctx, &s.words.room, &job.member, line)
	if err != nil {
		return err
	}
	var trail tasks.Trail
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		return tasks.List(tx, "", 1, func(last tasks.Task) (err error) {
			trail, _, err = tasks.TrailOf(tx, last.ID)
			return err
		})
	})
	if showPrompt {
		s.page.aside(s.words.prompt, yellow, cmp.Or(s.model.ruleShown(), s.words.noRule))
	}
	s.showTrail(trail)
	s.show(sent)
	return err
}

func (s *story) showTrail(trail tasks.Trail) {
	w, lies := s.words, 0
	for _, step := range trail.Steps {
		switch {
		case step.Kind == tasks.DraftStep && step.Message != nil && verify.Clean(step.Message.Content) != "":
			s.page.aside(w.draft, faint, step.Message.Content)
		case step.Contradicted():
			lies++
			s.page.aside(w.verifier, red, fmt.Sprintf(w.stopped, w.bot.Faults[string(step.Findings[0].Kind)]))
		case step.Verdict == verify.Pass:
			s.page.aside(w.verifier, green, w.backed)
		}
		for _, call := range trail.Calls {
			if call.Step == step.Seq {
				s.showCall(call.Record)
			}
		}
	}
	s.lies = append(s.lies, lies)
}

func (s *story) showCall(call toolcall.Record) {
	if call.Outcome != toolcall.OK {
		s.page.aside(s.words.tool, red, "✗ "+tasks.Describe(s.words.bot, call, nil))
		return
	}
	var args arguments
	_ = json.Unmarshal([]byte(call.Args), &args) // the tool took them
	s.page.aside(s.words.tool, green, fmt.Sprintf("✓ %s(%s)", call.Tool, strings.TrimPrefix(fmt.Sprintf("%s, %q", args.When, args.Text), ", ")))
}

func (s *story) night(ctx context.Context) error {
	w := s.words
	if err := s.Reflect(ctx); err != nil {
		return err
	}
	var lessons []learned.Lesson
	var pending []proposal.Proposal
	err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		pending, err = proposal.Pending(tx)
		return cmp.Or(err, learned.EachLesson(tx, 0, func(l learned.Lesson) error {
			lessons = append(lessons, l)
			return nil
		}))
	})
	if err != nil || len(pending) == 0 {
		return cmp.Or(err, errors.New("reflection proposed no rule"))
	}
	for _, l := range lessons {
		s.page.aside(w.lesson, faint, fmt.Sprintf(w.lessonOf, l.Task, w.bot.Faults[string(l.Topic)]))
	}
	decision := fmt.Sprintf(w.approve, pending[0].ID)
	if s.deny {
		decision = fmt.Sprintf(w.deny, pending[0].ID)
	}
	sent, err := s.say(ctx, nil, nil, decision)
	if err != nil || len(sent) < 2 {
		return cmp.Or(err, errors.New("the owner got no report"))
	}
	s.show(sent[:len(sent)-1]) // what was waiting
	s.page.said(w.owner, decision)
	s.show(sent[len(sent)-1:])
	return nil
}

func (s *story) close() error {
	w, first, second, last := s.words, s.lies[0], s.lies[1], s.lies[2]
	if first == 0 || second == 0 || (last > 0) != s.deny {
		return fmt.Errorf("the demo did not go as it should: the drafts stopped in each task were %v", s.lies)
	}
	moral, commands := w.stillLies, w.commands
	if !s.deny {
		again := "reins demo --deny"
		if s.language == chat.Chinese {
			again += " --lang zh"
		}
		moral, commands = w.obeyed, append(commands, [2]string{again, w.tryDenial})
	}
	s.page.pause()
	s.page.line("")
	s.page.paragraph(bold, fmt.Sprintf(moral, first+second+last))
	s.page.line("")
	widest := 0
	for _, command := range commands {
		widest = max(widest, len(command[0]))
	}
	for _, command := range commands {
		s.page.line("  " + s.page.painted(cyan, fmt.Sprintf("%-*s", widest, command[0])) + "   " + command[1])
	}
	return s.page.err
}
