package reflection

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"reins/internal/chat"
	"reins/internal/store"
	"reins/memory/learned"
	"reins/tasks"
)

const (
	tasksShown   = 40
	chatsInWrite = 200
)

// tally counts how tasks ended.
type tally struct{ all, achieved, stopped int }

func (t tally) short() int { return t.all - t.achieved - t.stopped }

// activity is what one chat did on one day.
type activity struct {
	tally
	chat       chat.ID
	latest     []int64 // its last tasks
	chinese    int     // how many were asked in Chinese
	through    store.Time
	hasLessons bool // that only the model can group, and has not seen
}

func (a activity) language() chat.Language {
	if 2*a.chinese > a.all {
		return chat.Chinese
	}
	return chat.English
}

func bounds(day time.Time) (from, to store.Time) {
	return store.Time{Time: day}, store.Time{Time: day.AddDate(0, 0, 1)}
}

// activityOn reads a day's tasks once, for each chat and for all together.
func activityOn(tx *store.Tx, day time.Time) (byChat map[chat.ID]*activity, total activity, err error) {
	byChat = map[chat.ID]*activity{}
	from, to := bounds(day)
	err = store.Each(tx, func(t *tasks.Task) []any {
		return []any{&t.ID, &t.Chat, &t.Status, &t.Achieved, &t.Language, &t.EndedAt}
	}, func(t tasks.Task) error {
		if byChat[t.Chat] == nil {
			byChat[t.Chat] = &activity{chat: t.Chat}
		}
		byChat[t.Chat].add(t)
		total.add(t)
		return nil
	}, `SELECT id, chat, status, achieved, language, ended_at FROM bot_tasks
		WHERE ended_at >= $1 AND ended_at > 0 AND ended_at < $2 AND `+tasks.AskedFor+` ORDER BY ended_at`, from, to)
	return byChat, total, err
}

func (a *activity) add(t tasks.Task) {
	a.all, a.through, a.latest = a.all+1, t.EndedAt, append(a.latest[max(0, len(a.latest)-tasksShown+1):], t.ID)
	if t.Achieved {
		a.achieved++
	} else if t.Status == tasks.Cancelled {
		a.stopped++
	}
	if t.Language == chat.Chinese {
		a.chinese++
	}
}

func (a activity) reflection(day time.Time) learned.Reflection {
	return learned.Reflection{
		Chat: a.chat, Day: day.Format(time.DateOnly), Since: store.Time{Time: day.Add(-time.Hour)}, Through: a.through,
		Counts: fmt.Sprintf("Tasks: %d; %d achieved, %d not, %d stopped.", a.all, a.achieved, a.short(), a.stopped),
	}
}

// news lists the chats that have something that no reflection has seen, the most deserving of the model first.
func news(tx *store.Tx, day time.Time, withIdle bool) ([]*activity, error) {
	byChat, _, err := activityOn(tx, day)
	unreflected, failed := learned.Unreflected(tx)
	if err = cmp.Or(err, failed); err != nil {
		return nil, err
	}
	for _, id := range unreflected {
		if byChat[id] == nil && withIdle {
			byChat[id] = &activity{chat: id}
		}
		if a := byChat[id]; a != nil {
			a.hasLessons = true
		}
	}
	fresh := slices.DeleteFunc(slices.Collect(maps.Values(byChat)), func(a *activity) bool {
		now := a.reflection(day)
		before, _, failed := learned.ReflectionOn(tx, a.chat, now.Day)
		err = cmp.Or(err, failed)
		return before.Counts == now.Counts && (!a.hasLessons || !withIdle)
	})
	rank := func(a *activity) int {
		if a.hasLessons {
			return a.all + 1<<30
		}
		return a.all
	}
	slices.SortFunc(fresh, func(a, b *activity) int { return cmp.Or(rank(b)-rank(a), cmp.Compare(a.chat, b.chat)) })
	return fresh, err
}

// lookBack reflects on each chat's day: with the model for as long as that lasts, and then with code alone.
func (n *night) lookBack(ctx context.Context, day time.Time, isLast bool) error {
	chats, err := store.Get(ctx, n.DB, func(tx *store.Tx) ([]*activity, error) { return news(tx, day, isLast) })
	for ; err == nil && len(chats) > 0 && !n.noModel; chats = chats[1:] {
		err = n.reflectOn(ctx, *chats[0], day)
	}
	for batch := range slices.Chunk(chats, chatsInWrite) {
		err = cmp.Or(err, n.lease.Write(ctx, func(tx *store.Tx) (err error) {
			for _, a := range batch {
				err = cmp.Or(err, a.save(tx, day, ""))
			}
			return err
		}))
	}
	if err != nil {
		return err
	}
	return n.lease.Write(ctx, func(tx *store.Tx) error { return tasks.SetMark(tx, markReflected, day.Format(time.DateOnly)) })
}

func (a activity) save(tx *store.Tx, day time.Time, thoughts string) error {
	if a.all == 0 {
		return nil
	}
	r := a.reflection(day)
	r.Thoughts = thoughts
	return learned.SaveReflection(tx, r)
}
