package setup

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"reins/configs"
	"reins/internal/checkup"
	"reins/selfmodify/settings"
)

// fewestTokens is about one task. A smaller number was meant as money.
const fewestTokens = 10_000

// Cap is the answer about a day's spending. A cap on money needs the model's prices.
type Cap struct{ Amount, InputPrice, OutputPrice string }

// amount is a number of tokens or, with a currency, of money.
type amount struct {
	value    float64
	currency string
}

func parseAmount(typed string) (a amount, ok bool) {
	// A comma only parts thousands: "2,5" may mean 2.5, and must not become 25.
	parts := regexp.MustCompile(`^([$¥€£]?)(\d{1,3}(?:[,_]\d{3})+|\d*)([.。]\d+)?(k|m|million|千|万|百万|千万|亿)?(tokens?|[$¥€£元块]|usd|cny|rmb|eur|美元)?$`).
		FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(clean(typed)), "")))
	if parts == nil || parts[1] != "" && parts[5] != "" {
		return a, false
	}
	value, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "", "。", ".").Replace(parts[2]+parts[3]), 64)
	a.value = value * map[string]float64{"": 1, "k": 1e3, "千": 1e3, "万": 1e4, "m": 1e6, "million": 1e6, "百万": 1e6, "千万": 1e7, "亿": 1e8}[parts[4]]
	a.currency = strings.NewReplacer("tokens", "", "token", "", "usd", "$", "美元", "$", "元", "¥", "块", "¥", "cny", "¥", "rmb", "¥", "eur", "€").Replace(parts[1] + parts[5])
	return a, err == nil && a.value < 1e15
}

func (c *change) setNumber(key string, value float64) {
	c.edits = append(c.edits, settings.Edit{Key: key, Value: strconv.FormatFloat(value, 'f', -1, 64)})
}

func (a Cap) change(u Setup, now present) (change, error) {
	p := u.Setup
	c := change{check: "cap", reads: []string{"model", "limits"}, instant: true}
	c.test = func(_ context.Context, s configs.Settings) []checkup.Result {
		if a.InputPrice+a.OutputPrice != "" && !s.HasModel() {
			return []checkup.Result{checkup.Fail(c.check, u.Probe.NoModel, u.Probe.FixUnset)}
		}
		return []checkup.Result{checkup.Pass(c.check, describeCap(p, s.Limits))}
	}
	for _, price := range [][2]string{{"model.input_price", a.InputPrice}, {"model.output_price", a.OutputPrice}} {
		if parsed, ok := parseAmount(price[1]); ok {
			c.setNumber(price[0], parsed.value)
		} else if price[1] != "" {
			return c, errors.New(p.BadPrice)
		}
	}
	switch limit, ok := parseAmount(a.Amount); {
	case a.Amount == "":
	case !ok || limit.currency == "" && limit.value < fewestTokens:
		return c, errors.New(p.BadCap)
	case limit.currency == "":
		c.setNumber("limits.daily_tokens", math.Round(limit.value))
	default:
		c.setNumber("limits.daily_cost", limit.value)
		if limit.currency != now.Limits.Currency {
			c.set("limits.currency", limit.currency)
		}
	}
	return c, nil
}

func describeCap(p configs.SetupPhrases, l configs.Limits) string {
	if l.DailyCost > 0 {
		return fmt.Sprintf(p.CapMoney, l.Currency, l.DailyCost, humanize.Comma(l.DailyTokens))
	}
	return fmt.Sprintf(p.CapTokens, humanize.Comma(l.DailyTokens))
}
