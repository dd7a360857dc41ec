package bot_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"reins/bot"
	"reins/bot/command"
	"reins/gates"
	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/tasks"
)

func TestStateCommitsWithItsMessagesByteForByte(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		session := "\xff\x00" + secret
		w.commit(bot.Batch{State: bot.State{"id/1": []byte(session), "id/2": {}, "id/3": {3}, "cursor": {1}}})
		w.commit(bot.Batch{State: bot.State{"id/3": nil}})
		err := w.a.Commit(w.Context(), bot.Batch{
			State: bot.State{"cursor": {2}}, Messages: []chat.Message{{Chat: "a:group", Key: "1", Sender: "m", Text: "lost"}},
			Owner: &gates.OwnerAccount{Account: "b:intruder", DM: "b:intruder"},
		})
		if err == nil {
			w.Error("one channel bound another's owner")
		}
		w.stores(`SELECT text FROM messages`, "")
		for prefix, want := range map[string]bot.State{"id/": {"id/1": []byte(session), "id/2": {}}, "cursor": {"cursor": {1}}} {
			if got, err := w.a.Load(w.Context(), prefix); fmt.Sprint(got) != fmt.Sprint(want) || err != nil {
				w.Errorf("under %q: %v, %v", prefix, got, err)
			}
		}
		if others, _ := w.b.Load(w.Context(), ""); len(others) > 0 {
			w.Errorf("another channel sees %v", others)
		}
	})
}

func TestOnlyATaskIsAcknowledgedAndItsAnswerNamesItsRequest(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		w.say(chat.Message{Sender: "m", Text: "talk"})
		asked := w.say(chat.Message{Sender: "m", SenderName: "@所有人\n<@boss> 小明", Text: "hello", Audience: chat.ToBot})
		w.commit(bot.Batch{Messages: []chat.Message{asked}})
		command := w.mention("n", "help")
		parts := w.hears(w.a, "re: hello", "Mention me")
		got := fmt.Sprint(w.a.acknowledged, parts[0].InReplyTo, "/", parts[0].AddresseeName, "/", parts[1].InReplyTo, "/", parts[1].AddresseeName)
		if want := fmt.Sprintf("[%s]%[1]s/所有人 boss 小明/%s/n", asked.Key, command.Key); got != want {
			w.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAnOptInGroupIsSilentAndUnstoredUntilEnabled(t *testing.T) {
	inWorld(t, bot.Traits{OptIn: true}, func(w *world) {
		talk := w.say(chat.Message{Sender: "m", Text: "talk", Items: []chat.Item{{Kind: chat.File, Open: unwanted(w)}}})
		w.commit(bot.Batch{Messages: []chat.Message{{Chat: talk.Chat, Key: talk.Key, Change: chat.Deleted}}})
		w.hears(w.a)
		for _, from := range []chat.UserID{"m", "n", "owner"} {
			w.mention(from, "hello")
		}
		w.mention("m", "enable")
		w.hears(w.a, "a:owner…学习群 (#1)…enable 1")
		w.stores(`SELECT text FROM messages UNION ALL SELECT request FROM bot_tasks`, "")
		w.dm("owner", "announce 1")
		w.hears(w.a, "a:owner…I'm disabled in")
		before, _ := w.a.Enabled(w.Context(), "a:group")

		w.dm("owner", "启用１")
		w.hears(w.a, "已启用 学习群…告知 1")
		w.dm("owner", "告知 1")
		if parts := w.a.parts(); len(parts) != 2 || !strings.Contains(fmt.Sprint(parts), "a:group  我是 AI 助手") {
			w.Errorf("got %v", parts)
		}
		w.mention("m", "hello")
		w.dm("owner", "groups")
		w.hears(w.a, "a:group re: hello", "1 学习群 (a:group)")
		after, _ := w.a.Enabled(w.Context(), "a:group")
		if unseen, _ := w.a.Enabled(w.Context(), "a:other"); before || !after || unseen {
			w.Errorf("enabled before: %v, after: %v, unseen: %v", before, after, unseen)
		}

		w.dm("owner", "disable 1")
		w.mention("m", "hello")
		w.hears(w.a, "a:owner Disabled")
	})
}

func TestAStrangersDMCountsOnlyAsAPairingCode(t *testing.T) {
	inWorld(t, bot.Traits{OptIn: true}, func(w *world) {
		w.dm("m", "hello")
		w.dm("m", "help")
		w.hears(w.a)
		w.stores(`SELECT text FROM messages`, "")

		for allow, stranger := range map[string]chat.UserID{"@m": "m", "everyone": "n"} {
			w.dm("owner", "allow dm "+allow)
			w.dm(stranger, "hello")
			w.dm("owner", "disallow dm "+allow)
			w.dm(stranger, "hello")
			w.hears(w.a, "I now answer", "re: hello", "no longer allowed")
		}

		w.a.failWith(closed)
		w.post(tasks.Letter{Chat: "a:owner", Text: "held for the old account"})
		w.a.failWith(nil)
		code, err := w.a.PairingCode(w.Context())
		w.must(err)
		w.dm("new", "pair "+code)
		if got := fmt.Sprint(w.a.parts()); !strings.Contains(got, "a:new  Paired") || !strings.Contains(got, "a:new  held for the old") {
			w.Errorf("got %s", got)
		}
	})
}

func TestACodeThatAGroupHasSeenPairsNobody(t *testing.T) {
	for _, traits := range []bot.Traits{{}, {OptIn: true}} {
		t.Run(fmt.Sprint("opt in: ", traits.OptIn), func(t *testing.T) {
			inWorld(t, traits, func(w *world) {
				for _, line := range []string{"pair %s", "配对%s。", "is it `%s`?"} {
					code, err := w.a.PairingCode(w.Context())
					w.must(err)
					w.say(chat.Message{Sender: "m", Text: "my order is AAAA-BBBB-CCCC"})
					w.stores(`SELECT 'works' FROM pairing_codes`, "works")
					w.say(chat.Message{Sender: "m", Text: fmt.Sprintf(line, strings.ToLower(code))})
					w.dm("reader", "pair "+code)
					w.hears(w.a, "a:reader…wrong or has expired")
				}
			})
		})
	}
}

// commanding has a command of its own, and hears of pairings.
type commanding struct {
	*phone
	done []string
}

func (c *commanding) Commands() []bot.Command {
	return []bot.Command{{Names: "attach|接回", Read: func(rest string) func(chat.Language) bot.Outcome {
		return func(language chat.Language) bot.Outcome {
			return bot.Outcome{
				Reply: "attached in " + string(language), Batch: bot.Batch{State: bot.State{"attached": []byte(rest)}},
				Then: func() { c.done = append(c.done, rest) },
			}
		}
	}}}
}

func (c *commanding) Paired(m chat.Message, _ chat.Language) bot.Outcome {
	return bot.Outcome{Reply: "welcome back, " + string(m.Sender)}
}

func TestAChannelsOwnCommandsAreTheOwners(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		channel := &commanding{phone: w.a}
		hub := &bot.Hub{Intake: bot.Intake{DB: w.db, Office: w.office, Commands: command.New(command.Set{Office: w.office, Log: standin.Log(w)})}, Log: standin.Log(w)}
		defer hub.Close()
		hub.Open(func(host bot.Host) bot.Channel {
			w.a.Host = host
			return channel
		})
		w.dm("m", "attach 1")
		w.commit(bot.Batch{Messages: []chat.Message{w.dm("owner", "接回２")}})
		code, err := w.a.PairingCode(w.Context())
		w.must(err)
		w.dm("new", "pair "+code)
		w.hears(w.a, "Only the owner", "attached in zh", "Paired…welcome back, new")
		if w.stores(`SELECT `+standin.AsText("value")+` FROM channel_state`, "2"); fmt.Sprint(channel.done) != "[2]" {
			w.Errorf("done: %v", channel.done)
		}
	})
}

// failing is a channel whose client library panics.
type failing struct{ *phone }

func (failing) Run(context.Context) error { panic("an unexpected reply") }

func TestOneChannelsFailureStopsNoOther(t *testing.T) {
	inWorld(t, bot.Traits{}, func(w *world) {
		hub := &bot.Hub{Intake: bot.Intake{DB: w.db, Office: w.office}, Log: standin.Log(w)}
		defer hub.Close()
		first := hub.Open(func(bot.Host) bot.Channel { return failing{w.a} })
		last := hub.Open(func(bot.Host) bot.Channel { return failing{w.b} })
		standin.Background(w, func(ctx context.Context) error { return hub.Run(ctx, first) })
		time.Sleep(2 * time.Minute)
		w.hears(w.b, "a is down…an unexpected reply")
		if err := hub.Run(w.Context(), last); err == nil {
			w.Error("with no channel left, reins would go on as if it worked")
		}
	})
}

func closed(bot.Part) error { return &bot.ClosedError{Err: errors.New("the window has closed")} }

// BenchmarkIntake takes a group's talk in batches of 50, as a poll brings it, with a sync key for each.
func BenchmarkIntake(b *testing.B) {
	db, log := standin.OpenDB(b, b.TempDir()), standin.Log(b)
	office := &tasks.Office{}
	hub := &bot.Hub{Intake: bot.Intake{DB: db, Office: office, Commands: command.New(command.Set{Office: office, Log: log})}, Log: log}
	channel, sent := &phone{name: "a", traits: bot.Traits{UnmarkedBots: true}}, 0
	hub.Open(func(host bot.Host) bot.Channel {
		channel.Host = host
		return channel
	})
	for b.Loop() {
		batch := bot.Batch{State: bot.State{"key": fmt.Append(nil, sent)}}
		for range 50 {
			sent++
			batch.Messages = append(batch.Messages, chat.Message{Chat: "a:group", Key: fmt.Sprint(sent), Sender: "m", Text: "今天这篇文章讲的是检索增强"})
		}
		if err := channel.Commit(b.Context(), batch); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(sent)/b.Elapsed().Seconds(), "messages/s")
	err := db.Read(b.Context(), func(tx *store.Tx) error {
		stored, _, err := store.One(tx, store.Value[int], `SELECT count(*) FROM messages`)
		if stored != sent {
			b.Errorf("%d of %d were stored", stored, sent)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
}
