package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reins/internal/store"
	"reins/memory"
	"reins/memory/learned"
	"reins/tasks"
	"reins/tasks/proposal"
)

const mostNumbers = 20

// decidingCommands are listed here because self-modification may not change who gives them.
func decidingCommands() []command {
	return []command{
		{names: "approve|approved|同意|批准", access: ownerAnywhere, read: deciding(tasks.Ruling{Decision: tasks.Approved})},
		{names: "always approve|approve always|总是同意|始终同意|永久同意", access: ownerAnywhere, read: deciding(tasks.Ruling{Decision: tasks.Approved, Always: true})},
		{names: "deny|denied|reject|拒绝|不同意|拒絕", access: ownerAnywhere, read: deciding(tasks.Ruling{Decision: tasks.Denied})},
		{names: "ok|okay|yes|y|no|sure|go ahead|好|好的|可以|行|不行|是|准", access: ownerAnywhere, read: readBareAnswer},
		{names: "undo|撤销|撤銷", access: ownerAnywhere, read: readUndo},
	}
}

// deciding reads "12", "12 13", "12 always" and, for a denial, "12 and why".
func deciding(ruling tasks.Ruling) func(*call, string) (action, error) {
	return func(c *call, typed string) (action, error) {
		if typed == "" {
			return c.whichOne(store.Time{})
		}
		numbers, rest := cutNumbers(typed)
		ruling, words := ruling, strings.TrimLeft(rest, pauses)
		switch {
		case len(numbers) == 0:
			return nil, nil
		case words == "":
		case ruling.Decision == tasks.Approved && slices.Contains([]string{"always", "forever", "总是", "始终", "永久", "一直"}, strings.ToLower(words)):
			ruling.Always = true
		case ruling.Decision == tasks.Denied && c.byOwner() && isReason(rest):
			// The reason may itself begin with a number, so it follows the first.
			numbers[0], words, _ = cutNumber(typed)
			if found, err := c.isDecidable(numbers[0]); !found {
				return nil, err
			}
			numbers, ruling.Remark = numbers[:1], strings.TrimLeft(words, pauses)
		default:
			return nil, nil
		}
		ruling.By, ruling.In = c.account(), c.m.Chat
		return c.eachTyped(numbers, func(n int64) (string, error) { return c.decide(n, ruling) }), nil
	}
}

// eachTyped refuses a list whose answer would flood the chat.
func (c *call) eachTyped(numbers []int64, do func(int64) (string, error)) action {
	if len(numbers) > mostNumbers {
		return func() (string, error) { return fmt.Sprintf(c.p.TooManyNumbers, mostNumbers), nil }
	}
	return eachOf(numbers, do)
}

// isReason tells the owner's reason for a no from a question about it, and from the rest of a word or number.
func isReason(rest string) bool {
	first, _ := utf8.DecodeRuneInString(rest)
	return (strings.ContainsRune(pauses, first) || unicode.Is(unicode.Han, first)) && !strings.HasSuffix(rest, "?") && !strings.HasSuffix(rest, "吗")
}

func eachOf(numbers []int64, do func(int64) (string, error)) action {
	return func() (string, error) {
		lines := make([]string, len(numbers))
		for i, n := range numbers {
			var err error
			if lines[i], err = do(n); err != nil {
				return "", err
			}
		}
		return strings.Join(lines, "\n"), nil
	}
}

func (c *call) isDecidable(n int64) (bool, error) {
	_, isApproval, err := tasks.ApprovalByID(c.tx, n)
	_, isProposal, failed := proposal.ByID(c.tx, n)
	return isApproval || isProposal, cmp.Or(err, failed)
}

func (c *call) already(decided tasks.Decision) string {
	return map[tasks.Decision]string{
		tasks.Approved: c.p.AlreadyApproved, tasks.Denied: c.p.AlreadyDenied, tasks.Lapsed: c.p.AlreadyLapsed, tasks.Withdrawn: c.p.AlreadyWithdrawn,
	}[decided]
}

func (c *call) decideProposal(n int64, yes bool) (string, error) {
	p, found, err := proposal.ByID(c.tx, n)
	switch {
	case !found:
		return fmt.Sprintf(c.p.NoSuchRequest, n), err
	case p.Status != tasks.Undecided:
		return fmt.Sprintf(c.already(p.Status), n), nil
	}
	return proposal.Decide(c.tx, p, c.ruling(yes))
}

func (c *call) decide(n int64, ruling tasks.Ruling) (string, error) {
	approval, found, err := tasks.ApprovalByID(c.tx, n)
	if err != nil {
		return "", err
	} else if !found {
		return c.decideProposal(n, ruling.Decision == tasks.Approved)
	}
	before, err := tasks.Decide(c.tx, approval, ruling)
	line := c.already(before)
	switch {
	case before != tasks.Undecided:
	case ruling.Decision == tasks.Denied:
		line = c.p.Denied
	case ruling.Always:
		line = c.p.ApprovedAlways
	default:
		line = c.p.Approved
	}
	return fmt.Sprintf(line, n), err
}

// readBareAnswer takes "ok" for an answer to a request only if that was the bot's last word.
func readBareAnswer(c *call, rest string) (action, error) {
	if rest != "" || !c.seesAll() {
		return nil, nil
	}
	answered, err := memory.LastAnswerAt(c.tx, c.m.Chat)
	if err != nil {
		return nil, err
	}
	return c.whichOne(answered)
}

// whichOne never guesses, even if one request waits: another may have arrived
// while the owner typed. It returns nil if none has come since a time.
func (c *call) whichOne(since store.Time) (action, error) {
	var numbers []int64
	isNew := false
	approvals, err := tasks.PendingApprovals(c.tx)
	for _, a := range approvals {
		numbers, isNew = append(numbers, a.ID), isNew || !a.CreatedAt.Before(since.Time) || a.DeliveredAt.After(since.Time)
	}
	proposals, failed := proposal.Pending(c.tx)
	for _, p := range proposals {
		numbers, isNew = append(numbers, p.ID), isNew || !p.CreatedAt.Before(since.Time)
	}
	if !c.byOwner() || !isNew {
		return nil, cmp.Or(err, failed)
	}
	return func() (string, error) { return fmt.Sprintf(c.p.WhichOne, c.list(numbers), numbers[0]), nil }, nil
}

func (c *call) list(numbers []int64) string { return c.p.Numbers(numbers, mostItems) }

func readUndo(c *call, typed string) (action, error) {
	numbers, rest := cutNumbers(typed)
	if len(numbers) == 0 || rest != "" {
		return nil, nil
	}
	return c.eachTyped(numbers, c.undo), nil
}

func (c *call) undo(n int64) (string, error) {
	if undone, err := tasks.Undo(c.tx, n); undone || err != nil {
		return fmt.Sprintf(c.p.Undone, n), err
	}
	if id, err := tasks.UndoChange(c.tx, n, c.m); id != 0 || err != nil {
		return fmt.Sprintf(c.p.Coding.Undoing, n, id), err
	}
	if removed, err := learned.RemoveLesson(c.tx, n); removed || err != nil {
		return fmt.Sprintf(c.p.LessonRemoved, n), err
	}
	if undone, err := proposal.UndoSkill(c.tx, n); undone || err != nil {
		return fmt.Sprintf(c.p.SkillUndone, n), err
	}
	_, wasRule, err := learned.RuleByID(c.tx, n)
	revived, undone, failed := proposal.Undo(c.tx, n)
	var lines []string
	if wasRule {
		lines = append(lines, fmt.Sprintf(c.p.RuleUndone, n))
	}
	if len(revived) > 0 {
		lines = append(lines, fmt.Sprintf(c.p.Revived, c.list(revived)))
	}
	if !undone {
		lines = append(lines, fmt.Sprintf(c.p.NotStanding, n))
	}
	return strings.Join(lines, c.p.Space), cmp.Or(err, failed)
}
