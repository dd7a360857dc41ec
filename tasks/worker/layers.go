package worker

import (
	"context"
	"strings"

	"reins/internal/store"
	"reins/tasks"
)

// Layer is one part of a prompt.
type Layer struct {
	Name string `json:"layer"`
	Text string `json:"text"`
}

// Layers lays out the prompt of a task's next turn, as it would be built now.
func (w *Worker) Layers(ctx context.Context, tx *store.Tx, task tasks.Task) (_ []Layer, err error) {
	a := &attempt{Worker: w, lease: &tasks.Lease{Task: task}}
	if a.scene, err = w.loadScene(tx, task); err != nil {
		return nil, err
	}
	trail, _, err := tasks.TrailOf(tx, task.ID)
	a.steps, a.calls = trail.Steps, trail.Calls
	var tools, progress []string
	for _, spec := range a.request(ctx).Tools {
		tools = append(tools, spec.Name+": "+spec.Description+" "+string(spec.Schema))
	}
	room := a.room()
	if room.NoTalk {
		a.scene.dropTalk()
	}
	if room.GoneThrough > 0 {
		progress = append(progress, a.progress(room))
	}
	for _, turn := range a.conversation()[len(a.scene.opening(room.NoTalk)):] {
		progress = append(progress, string(turn.Role)+": "+turn.Content)
		for _, call := range turn.Calls {
			progress = append(progress, "  "+call.Name+" "+call.Args)
		}
	}
	if task.ID != 0 {
		progress = append([]string{a.scene.request}, progress...)
	}
	return []Layer{
		{"tools", strings.Join(tools, "\n")}, {"resident", a.scene.residentText()}, {"catalogue", a.scene.catalogue},
		{"talk", strings.Join(a.scene.talk, "\n")}, {"progress", strings.Join(progress, "\n")},
	}, err
}
