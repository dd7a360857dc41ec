package main

import (
	"fmt"
	"net/http"
	"testing"

	"reins/internal/standin"
)

func TestILinkKeepsTheContract(t *testing.T) {
	testContract(t, "ilink", func(t *testing.T) platform { return ilinkPlatform{standin.StartILink(t)} })
}

type ilinkPlatform struct{ *standin.ILink }

func (p ilinkPlatform) settings() string {
	return fmt.Sprintf("[ilink]\nenabled = true\nbase_url = %q\ncdn_url = %q\n", p.URL, p.URL+"/cdn")
}

func (p ilinkPlatform) logIn(*site)   { p.Drained() }
func (ilinkPlatform) hasGroups() bool { return false }

func (p ilinkPlatform) say(_ person, _ place, text string) func() {
	p.Say(standin.ILinkUser, standin.ILinkText(text))
	return p.Replay
}

func (p ilinkPlatform) delivered(n int) (all []delivery) {
	for _, post := range p.Posts(n) {
		all = append(all, delivery{ownersDM, post.Text})
	}
	return all
}

func (p ilinkPlatform) throttle() { p.FailNext(http.StatusTooManyRequests) }

func (p ilinkPlatform) logOut(*site) func() {
	p.Scan("wait")
	p.Expire()
	return func() { p.Scan() }
}
