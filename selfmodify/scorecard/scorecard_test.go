package scorecard

import (
	"errors"
	"testing"
)

func TestOnlyAMarkThatTheOtherPlayedAndLostIsExcused(t *testing.T) {
	s := scenario{prints: "Paris."}
	broken, wrong := Card{Marks: s.marks(outcome{broke: errors.New("it hung")})}, Card{Marks: s.marks(outcome{printed: "Lyon."})}
	if lost := broken.Behind(broken); len(lost) != len(broken.Marks) {
		t.Errorf("when neither could play, the marks lost are %v", lost)
	}
	if lost := wrong.Behind(wrong); lost != nil {
		t.Errorf("when both answered wrongly, the marks lost are %v", lost)
	}
}
