package wecom

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"reins/internal/standin"
)

// The adapter and the stand-in could share a misreading. Tencent's own client does not.
func TestTencentsSDKUnderstandsTheStandIn(t *testing.T) {
	t.Parallel()
	if err := exec.Command("node", "-e", `require("@wecom/aibot-node-sdk")`).Run(); err != nil {
		standin.NeedProgram(t, fmt.Errorf("this needs Node, and @wecom/aibot-node-sdk in NODE_PATH, as .ci/run installs it: %w", err))
	}
	server, out := standin.StartWeCom(t), standin.NewOutput(t)
	node := exec.CommandContext(standin.Context(t), "node", "testdata/sdk.cjs", server.URL, standin.WeComBot, standin.WeComSecret)
	node.Env, node.Stdout, node.Stderr = append(os.Environ(), "no_proxy=*", "npm_config_no_proxy=*"), out, out
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_, _ = node.Process.Kill(), node.Wait()
		t.Log(out)
	}()
	out.Await("(code: 853000)")

	asked := server.Say("wr1", "wo1", standin.WeComText("@bot 你好"))
	out.Await("text group wr1 wo1 @bot 你好")
	out.Await("refused 40008")
	posts := server.Posts(3)
	if posts[0].Text != "in place" || posts[0].Answers != asked || posts[1].Text != "unprompted" || posts[1].Answers != nil {
		t.Errorf("the stand-in took the SDK's frames for %+v", posts)
	}
	server.Click(posts[2], 0, "wo2", false)
	out.Await("click wo2 Approve 1 card@1")
	if got := server.Posts(3)[2].Card.Buttons[0].Text; got != "Done" {
		t.Errorf("the card's button is %q", got)
	}
	server.Say("", "wo1", server.Media("file", "读书 笔记.txt", []byte("第一章")))
	out.Await("file 读书 笔记.txt 第一章")
	server.Pinged(3) // it would hang up before a third, had it not understood the answers
	if n := server.Subscribed(1); n != 1 {
		t.Errorf("the SDK connected %d times", n)
	}
	server.Evict()
	out.Await("evicted")
}
