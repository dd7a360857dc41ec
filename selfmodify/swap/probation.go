package swap

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"reins/internal/chat"
	"reins/internal/clip"
	"reins/internal/store"
	"reins/tasks"
)

// The flags by which a keeper starts a candidate. Every version must take them.
const (
	ProbationFlag = "on-probation"
	SettingsFlag  = "staged-settings"
)

const (
	probeEvery = 250 * time.Millisecond
	stopTime   = 4 * time.Second // a little over the grace of a send in progress
	logKept    = 256 << 10
	logShown   = 4000
)

// candidate is a process that has the new file.
type candidate struct {
	*exec.Cmd
	ended chan struct{}
	err   error // how it ended

	mu  sync.Mutex
	log []byte
}

func (c *candidate) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log = append(c.log, p...)
	c.log = c.log[max(0, len(c.log)-logKept):]
	return len(p), nil
}

// lastWords begins at a crash, if there was one. The process must have ended.
func (c *candidate) lastWords() string {
	inRuntime := regexp.MustCompile(`(?m)^runtime\..*\n\t.*\n| fp=0x.*`) // most of a dump, and never the cause
	text := "\n" + inRuntime.ReplaceAllString(strings.ToValidUTF8(string(c.log), ""), "")
	for _, mark := range []string{"\npanic: ", "\nfatal error: ", "\nSIGQUIT: ", "\nreins: "} {
		if i := strings.LastIndex(text, mark); i >= 0 {
			return clip.Middle(strings.TrimSpace(text[i:]), logShown)
		}
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" || strings.Contains(line, "INFO") })
	return clip.Middle(strings.Join(append(lines, c.ProcessState.String()), "\n"), logShown)
}

func (k Keeper) command(s Swap, args ...string) *candidate {
	program := k.Staged(s)
	if s.Part == Settings {
		program, args = k.Executable, slices.Concat([]string{"--" + SettingsFlag + "=" + k.Staged(s)}, args)
	}
	c := &candidate{Cmd: exec.Command(program, args...), ended: make(chan struct{})}
	c.Stderr, c.SysProcAttr, c.WaitDelay = c, diesWithParent(), time.Second
	return c
}

func (c *candidate) start() error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the kernel takes this thread for the parent
		defer runtime.UnlockOSThread()
		c.err = c.Start()
		if started <- c.err; c.err == nil {
			c.err = c.Wait()
		}
		close(c.ended)
	}()
	return <-started
}

func (c *candidate) stop(signal os.Signal) {
	_ = c.Process.Signal(signal) // it may have ended
	select {
	case <-c.ended:
	case <-time.After(stopTime):
		_ = c.Process.Kill()
		<-c.ended
	}
}

// probation has the candidate serve in our place, and installs it if it stays well.
func (k Keeper) probation(ctx context.Context, s Swap, up []string) Swap {
	c := k.command(s, append([]string{"--" + ProbationFlag}, os.Args[1:]...)...)
	c.Stdout, c.Stderr = os.Stdout, io.MultiWriter(c, os.Stderr)
	_, err := c.StdinPipe() // it closes with us, which tells the candidate to stop
	if err == nil {
		err = c.start()
	}
	if err != nil {
		return s.failed(Exited, err.Error())
	}
	k.Log.Info("probation has begun", "task", s.Task, "part", s.Part, "pid", c.Process.Pid)
	fault, detail := k.watch(ctx, s, c, up)
	signal := syscall.SIGTERM
	switch fault {
	case "":
		defer c.stop(signal) // it serves while the file is copied
		return k.install(s, Live)
	case Hung:
		signal = syscall.SIGQUIT // so that its log says where
	default:
	}
	if c.stop(signal); fault == Exited || fault == Hung {
		detail = c.lastWords()
	}
	return s.failed(fault, detail)
}

// watch counts probation from the first answer.
func (k Keeper) watch(ctx context.Context, s Swap, c *candidate, up []string) (Fault, string) {
	begun := store.Now()
	answered, connected, first := begun.Time, begun.Time, time.Time{}
	// A candidate that hangs within a write holds up the probe too.
	deadline := time.AfterFunc(k.Patience+stopTime, func() { _ = c.Process.Kill() })
	defer deadline.Stop()
	for ticks := time.Tick(probeEvery); ; {
		v, err := k.probe(ctx, s, begun, up)
		now := time.Now()
		if v.answered && err == nil && deadline.Reset(k.Patience+stopTime) {
			answered, first = now, cmp.Or(first, now)
		}
		if v.down == "" || first.IsZero() {
			connected = now
		}
		switch {
		case v.stopped:
			return Interrupted, "its task was stopped"
		case v.panic != "":
			return Panicked, clip.Middle(v.panic, logShown)
		case now.Sub(answered) > k.Patience:
			return Hung, ""
		case now.Sub(connected) > k.Patience:
			return ChannelDown, v.down
		case answered.Equal(now) && v.down == "" && now.Sub(first) >= k.Probation:
			return "", ""
		}
		select {
		case <-ctx.Done():
			return Interrupted, ""
		case <-c.ended:
			return Exited, ""
		case <-ticks:
		}
	}
}

// vitals are what the database shows of a candidate.
type vitals struct {
	answered, stopped bool
	panic, down       string
}

// probe reads the vitals, and sets the next probe if the last was answered.
func (k Keeper) probe(ctx context.Context, s Swap, since store.Time, up []string) (v vitals, _ error) {
	err := k.DB.Write(ctx, func(tx *store.Tx) error {
		ping, _, err := store.One(tx, store.Value[int], `UPDATE swaps SET ping = ping + 1 WHERE task_id = $1 AND attempt = $2 AND pong = ping RETURNING ping`, s.Task, s.Attempt)
		task, _, noTask := tasks.ByID(tx, s.Task)
		crash, _, noCrash := store.One(tx, store.Value[string], `SELECT cause FROM bot_tasks
			WHERE id > (SELECT last - 1000 FROM numbers) AND ended_at >= $1 AND cause LIKE 'panic:%'`, since)
		healths, noHealth := tasks.Healths(tx)
		v = vitals{answered: ping > 1, stopped: task.Status == tasks.Cancelled, panic: crash}
		for _, h := range healths {
			if h.State != chat.Up && slices.Contains(up, h.Channel) {
				v.down = h.Channel + ": " + cmp.Or(h.Cause, string(h.State))
			}
		}
		return cmp.Or(err, noTask, noCrash, noHealth)
	})
	return v, err
}

// tryToStart installs a candidate that can open a chat and leave it.
func (k Keeper) tryToStart(ctx context.Context, s Swap) Swap {
	args := []string{"chat", "--as=probation", "--data=" + k.DB.Dir()}
	if _, err := os.Stat(k.SettingsPath); err == nil || s.Part == Settings {
		args = append(args, "--config="+k.SettingsPath)
	}
	c := k.command(s, args...)
	if err := c.start(); err != nil {
		return s.failed(Exited, err.Error())
	}
	fault := Interrupted
	select {
	case <-c.ended:
		if fault = Exited; c.err == nil {
			return k.install(s, Installed)
		}
	case <-time.After(k.Patience):
		fault = Hung
	case <-ctx.Done():
	}
	c.stop(syscall.SIGQUIT)
	return s.failed(fault, c.lastWords())
}
