package command

import (
	"time"

	"reins/tasks/reflection"
)

func (c *call) zone() *time.Location { return c.Office.Budget.Zone }

func readReport(c *call, typed string) (action, error) {
	day, err := reflection.Day(typed, time.Now().In(c.zone()))
	if err != nil || !c.byOwner() {
		return nil, nil //nolint:nilerr // it is a request
	}
	return func() (string, error) {
		report, err := reflection.ReportOn(c.tx, c.Office, day, c.language)
		return report.Text, err
	}, nil
}
