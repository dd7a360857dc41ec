package mcp

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"sync"

	"reins/configs"
	"reins/internal/clip"
)

const lastWordsKept = 2000 // bytes

// process is a server that speaks on its standard input and output.
type process struct {
	input  io.WriteCloser
	output io.ReadCloser
	ended  chan struct{}

	cmd    *exec.Cmd
	stderr tail
}

// startProcess runs a server until it exits or life ends. Whatever it has started then ends too.
func startProcess(life context.Context, s configs.MCPServer, ending *sync.WaitGroup) (_ *process, err error) {
	p := &process{cmd: exec.CommandContext(life, s.Command, s.Args...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stderr, p.cmd.WaitDelay = s.Cwd, environment(s), &p.stderr, grace/4
	endGroup, err := inGroup(p.cmd)
	if err != nil {
		return nil, err
	}
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		p.output, err = p.cmd.StdoutPipe()
	}
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		endGroup()
		return nil, err
	}
	ending.Go(func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // lastWords has the status
		endGroup()
	})
	return p, nil
}

func environment(s configs.MCPServer) []string {
	variables := []string{} // nil would pass on all of ours
	for _, name := range configs.InheritedVariables() {
		if value, set := os.LookupEnv(name); set {
			variables = append(variables, name+"="+value)
		}
	}
	for name, value := range s.Env {
		variables = append(variables, name+"="+string(value))
	}
	return variables
}

// lastWords is for a process that has ended.
func (p *process) lastWords() string {
	if len(p.stderr) == 0 {
		return p.cmd.ProcessState.String()
	}
	return p.cmd.ProcessState.String() + "; it printed: " + clip.Line(string(p.stderr), lastWordsKept)
}

// tail keeps the end of what is written to it. It drops a line that it cannot
// keep whole, since part of a secret would escape the log's masking.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	if extra := len(*t) - lastWordsKept; extra > 0 {
		_, kept, _ := bytes.Cut((*t)[extra:], []byte("\n"))
		*t = append((*t)[:0], kept...)
	}
	return len(p), nil
}
