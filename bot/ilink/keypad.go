package ilink

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/text/unicode/norm"

	"reins/bot"
	"reins/configs"
	"reins/internal/chat"
)

const numberTime = 2 * time.Minute

// keypad takes the number that the phone shows during a login, from the
// terminal or from the owner's DM on another channel.
type keypad struct {
	terminal io.Reader
	reading  sync.Once
	wanted   atomic.Bool
	numbers  chan string // holds one
}

// await calls prompt, and returns a number, or nothing if none comes in time.
func (k *keypad) await(ctx context.Context, prompt func()) string {
	k.wanted.Store(true)
	defer k.wanted.Store(false)
	k.reading.Do(func() { go k.readTerminal() }) // a read cannot be interrupted, so nobody waits for this
	prompt()
	select {
	case number := <-k.numbers:
		return number
	case <-time.After(numberTime):
	case <-ctx.Done():
	}
	return ""
}

func (k *keypad) readTerminal() {
	for lines := bufio.NewScanner(k.terminal); lines.Scan(); {
		if number, ok := numberIn(lines.Text()); ok {
			k.numbers <- number
		}
	}
}

func numberIn(typed string) (string, bool) {
	number := strings.Join(strings.Fields(norm.NFKC.String(typed)), "")
	return number, number != "" && strings.Trim(number, "0123456789") == ""
}

func (k *keypad) command() bot.Command {
	return bot.Command{Names: "ilink code|ilink 验证码|ilink验证码", Read: func(rest string) func(chat.Language) bot.Outcome {
		number, ok := numberIn(rest)
		if !ok {
			return nil
		}
		return func(language chat.Language) bot.Outcome {
			if !k.wanted.Load() {
				return bot.Outcome{Reply: configs.PhrasesIn(language).NoCodeIsWanted}
			}
			return bot.Outcome{Reply: configs.PhrasesIn(language).CodeTaken, Then: func() {
				select {
				case k.numbers <- number:
				default:
				}
			}}
		}
	}}
}
