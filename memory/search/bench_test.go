package search_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"reins/internal/chat"
	"reins/internal/standin"
	"reins/internal/store"
	"reins/memory/history"
	"reins/memory/search"
)

// babble draws words by Zipf's law from 50,000 in each language. Chinese words
// have one to three characters, drawn in the same way from 3,500.
type babble struct {
	*rand.Rand
	rank             *rand.Zipf
	chinese, english []string
}

func newBabble() *babble {
	const words = 50_000
	r := rand.New(rand.NewPCG(1, 2))
	b, character := &babble{Rand: r, rank: rand.NewZipf(r, 1.05, 2.7, words-1)}, rand.NewZipf(r, 1.05, 10, 3499)
	for range words {
		var han, latin []rune
		for range 1 + (r.IntN(4)+1)/2 {
			han = append(han, '一'+rune(character.Uint64()))
		}
		for range 3 + r.IntN(6) {
			latin = append(latin, 'a'+r.Int32N(26))
		}
		b.chinese, b.english = append(b.chinese, string(han)), append(b.english, string(latin))
	}
	return b
}

// sentence is Chinese in even chats, and English in odd ones.
func (b *babble) sentence(in, words int) string {
	var text strings.Builder
	for range words {
		if in%2 == 0 {
			text.WriteString(b.chinese[b.rank.Uint64()])
		} else {
			text.WriteString(b.english[b.rank.Uint64()] + " ")
		}
	}
	return text.String()
}

func chatID(n int) chat.ID { return chat.NewID("bench", strconv.Itoa(n)) }

// history has the chats take turns, which is the hardest order for the index.
func (b *babble) history(messages, first, chats int) history.Source {
	return func(yield func(history.Entry) bool) {
		at := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
		for n := range messages {
			in, sender := first+n%chats, fmt.Sprint("member", b.IntN(30))
			at = at.Add(time.Duration(b.IntN(60)) * time.Second)
			m := chat.Message{
				Chat: chatID(in), Key: strconv.Itoa(n), Sender: chat.UserID(sender), SenderName: sender,
				Text: b.sentence(in, 3+b.IntN(20)), Time: at,
			}
			if !yield(history.Entry{Message: m}) {
				return
			}
		}
	}
}

// BenchmarkImportThenSearch takes minutes: run it with -benchtime 500x.
func BenchmarkImportThenSearch(b *testing.B) {
	for _, size := range []struct {
		name                   string
		messages, first, chats int
	}{{"100chats", 1_000_000, 0, 100}, {"chinese", 200_000, 0, 1}, {"english", 200_000, 1, 1}} {
		b.Run(size.name, func(b *testing.B) {
			db, began := standin.OpenDB(b, b.TempDir()), time.Now()
			importer := history.Importer{DB: db, Progress: func(history.Tally) {}}
			if _, err := importer.Run(b.Context(), newBabble().history(size.messages, size.first, size.chats)); err != nil {
				b.Fatal(err)
			}
			rate, words := float64(size.messages)/time.Since(began).Seconds(), newBabble()
			var took []time.Duration
			for b.Loop() {
				in := size.first + words.IntN(size.chats)
				q := search.Query{Chat: chatID(in), Text: words.sentence(in, 2+words.IntN(9)) + "?"}
				began := time.Now()
				err := db.Read(b.Context(), func(tx *store.Tx) error {
					_, err := search.Find(tx, q)
					return err
				})
				if took = append(took, time.Since(began)); err != nil {
					b.Fatal(err)
				}
			}
			reportP95(b, took)
			b.ReportMetric(rate, "imported/s")
		})
	}
}

// BenchmarkWriteBesideImport is how long a running bot waits to store a message.
func BenchmarkWriteBesideImport(b *testing.B) {
	dir := b.TempDir()
	bot, importing := standin.OpenDB(b, dir), standin.OpenDB(b, dir)
	seat, err := bot.TakeSeat(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	defer seat.Leave() //nolint:errcheck // the folder is about to be removed
	ctx, stop := context.WithCancel(b.Context())
	began, done := time.Now(), make(chan history.Tally)
	go func() {
		tally, _ := history.Importer{DB: importing, Progress: func(history.Tally) {}}.Run(ctx, newBabble().history(math.MaxInt, 0, 100))
		done <- tally
	}()
	var took []time.Duration
	for b.Loop() {
		time.Sleep(time.Duration(rand.IntN(100)) * time.Millisecond)
		began := time.Now()
		err := bot.Write(b.Context(), func(tx *store.Tx) error { return tx.Exec(`UPDATE numbers SET last = last + 1`) })
		if took = append(took, time.Since(began)); err != nil {
			b.Error(err)
		}
	}
	stop()
	b.ReportMetric(float64((<-done).Added)/time.Since(began).Seconds(), "imported/s")
	reportP95(b, took)
}

func reportP95(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
}
