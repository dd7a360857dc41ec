package main

import (
	"slices"
	"testing"

	"reins/internal/standin"
)

func offered(a ask) (names []string) {
	for _, tool := range a.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

func TestTheFirstRequestIsSmallAndAToolComesOnDemand(t *testing.T) {
	s := newSite(t, obeys, standin.Passes)
	s.configure("[search]\nprovider = \"searxng\"\nbase_url = \"" + s.model.URL + "\"")
	s.chat("load {\"name\":\"revise_note\"}\nread_entry {\"note\":1}\nhello")
	var got []bool
	asks := s.model.Asks(standin.WorkerName, 5)
	for _, a := range []ask{asks[0], asks[1], asks[3], asks[len(asks)-1]} {
		got = append(got, slices.Contains(offered(a), "revise_note"), slices.Contains(offered(a), "read_entry"))
	}
	s.equal("offered at first, after a load, after a call, and in the next task", got, []bool{false, false, true, false, false, true, false, false})
	t.Logf("the first request has %d bytes, with %v", len(asks[0].Body), offered(asks[0]))
	if size := len(asks[0].Body); size > 6500 {
		t.Errorf("the first request has %d bytes: %s", size, asks[0].Body)
	}
}
