//go:build unix

package main

import (
	"fmt"
	"syscall"
	"testing"

	"reins/internal/standin"
)

func TestAReloadWaitsForAToolAndMasksNewSecrets(t *testing.T) {
	fetch, allowed, fetching, release := heldPage(t)
	s := newSite(t, standin.InTurn(fetch, say{Text: "It is a page."}), standin.Passes)
	s.contains("with no bot", s.refused("reload"), "no `reins run` is using")
	s.configure(allowed)
	bot := s.run()
	s.mention("read it")
	<-fetching

	const secret = "tvly-0123456789abcdef"
	s.configure(fmt.Sprintf("[search]\nprovider = \"tavily\"\napi_key = %q", secret))
	reload := s.start("", "reload")
	bot.log.Await("reloading the settings")
	close(release)
	s.must(reload.wait())
	s.contains("the answer", reload.out.String(), "in force")
	s.wantPosts("It is a page.")
	s.equal("the outcomes", s.trail(1).outcomes(), "ok")

	s.model.Rescript(echoes, standin.Passes)
	s.mention("my key is " + secret)
	s.wantPosts("It is a page.", "re: my key is [secret]")
}

func TestAReloadThatIsNotWaitedForIsNotSaidToHaveFailed(t *testing.T) {
	fetch, allowed, fetching, release := heldPage(t)
	s := newSite(t, standin.InTurn(fetch, say{Text: "It is a page."}), standin.Passes)
	s.configure(allowed)
	bot := s.run()
	s.mention("read it")
	<-fetching
	reload := s.start("", "reload")
	bot.log.Await("reloading the settings")
	s.must(reload.Process.Signal(syscall.SIGINT))
	s.equal("whether it failed", reload.wait() != nil, true)
	s.contains("the answer", reload.log.String(), "may still take the new settings")
	close(release)
	bot.log.Await("the new settings are in force")
}

func TestBadSettingsLeaveTheBotAsItWas(t *testing.T) {
	s := newSite(t, echoes, standin.Passes)
	bot := s.run()
	s.mention("one")
	s.wantPosts("re: one")

	s.configure("[limits]\nworkerz = 3")
	s.contains("the refusal", s.refused("reload"), "workerz", "old settings")
	s.must(bot.Process.Signal(syscall.SIGHUP))
	s.mention("two")
	s.wantPosts("re: one", "re: two")
	s.lacks("the log", bot.log.String(), "msg=stopped")

	s.configure("[[chat_model]]\nchat = \"nowhere\"\nname = \"m\"") // well formed, but no engine starts with it
	s.contains("the refusal", s.refused("reload"), "chat_model, entry 1", "old settings")
	s.mention("three")
	s.wantPosts("re: one", "re: two", "re: three")

	s.configure("")
	s.must(bot.Process.Signal(syscall.SIGHUP))
	bot.log.Await("the new settings are in force")
	s.must(bot.Process.Signal(syscall.SIGTERM))
	s.must(bot.wait())
}
