package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"reins/configs"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/literal"
	"reins/internal/llm"
	"reins/internal/store"
	"reins/tasks/tools"
)

// failoverIsNews is how long the owner goes without hearing of the same failure again.
const failoverIsNews = 24 * time.Hour

// models are the clients of each role, with the fallbacks behind each.
type models struct {
	worker, judge, reflection *llm.Client
	byChat                    map[chat.ID]*llm.Client
	ears                      tools.Transcriber // nil if there is none
}

func (e *engine) newModels() (m models, err error) {
	s, made := e.settings, map[string]*llm.Client{}
	plain := func(endpoint configs.Model) *llm.Client { // one for each endpoint, so that its roles share its breaker
		key := fmt.Sprint(endpoint)
		if made[key] == nil {
			made[key] = llm.New(endpoint, e.http, e.log)
		}
		return made[key]
	}
	var fallbacks []*llm.Client
	for _, endpoint := range s.Fallbacks {
		fallbacks = append(fallbacks, plain(endpoint))
	}
	role := func(endpoint configs.Model) *llm.Client { return plain(endpoint).Or(fallbacks, e.tellOfFailover) }
	m = models{worker: role(s.Model), judge: role(s.Judge), reflection: role(s.Reflection), byChat: map[chat.ID]*llm.Client{}}
	if s.Transcription.Name != "" {
		m.ears = plain(s.Transcription).Transcribe
	}
	for i, forChat := range s.ChatModels {
		in, err := configuredChat(forChat.Chat)
		if err != nil {
			return m, fmt.Errorf("chat_model, entry %d: %w", i+1, err)
		}
		m.byChat[in] = role(forChat.Model)
	}
	return m, nil
}

// perceives reports whether an item of a kind could be read in a chat.
func (m models) perceives(in chat.ID, kind chat.ItemKind) bool {
	return kind == chat.Image && cmp.Or(m.byChat[in], m.worker).TakesImages() || kind == chat.Voice && m.ears != nil
}

func (e *engine) tellOfFailover(ctx context.Context, f llm.Failover) {
	err := e.db.Write(ctx, func(tx *store.Tx) error {
		if news, err := gates.FirstTime(tx, fmt.Sprint("failover ", f.From, " ", f.Kind), time.Now().Add(failoverIsNews)); !news {
			return err
		}
		return e.office.Tell(tx, chat.English, func(p *configs.Phrases) string {
			return fmt.Sprintf(p.FailedOver, literal.Span(f.From), p.Causes[f.Kind], literal.Span(f.To))
		})
	})
	if err != nil {
		e.log.Error("the owner was not told of a model's failure", "err", err)
	}
}
