package worker

import "testing"

func TestOnlyAnOpeningComplaintIsACorrection(t *testing.T) {
	for want, requests := range map[bool][]string{
		true:  {"不对，18% 是自测的", "你说错了", "你说的不对", "你这个回答不对啊", "……以后别加表情", "😅 That's wrong.", "Too long!"},
		false: {"明天会下雨对不对", "我搞错了", "帮我看看这句话哪里不对", "我以后不要熬夜了", "不对称加密是什么", "what is wrong, here?"},
	} {
		for _, request := range requests {
			if complaint().MatchString(request) != want {
				t.Errorf("%q: want %v", request, want)
			}
		}
	}
}
