package pages

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// The plot, in the units of a chart's viewBox.
const (
	chartWidth, chartHeight = 400, 132
	plotLeft, plotTop       = 46.0, 8.0
	plotHeight              = 102.0
	dayWidth                = (chartWidth - plotLeft) / daysCharted
)

// chart has a bar for each day. The front part of a bar is a share of its whole.
type chart struct {
	title, headline, legend string
	front, whole            tone
	unit                    func(float64) string
	least                   float64 // the lowest top of the scale
	bars                    []bar
}

type bar struct {
	front, whole float64
	words        string
}

func (l *look) charts() g.Node {
	percent := func(v float64) string { return humanize.FtoaWithDigits(v, 1) + "%" }
	asked := chart{title: l.T("Tasks", "任务"), legend: l.T("Green: achieved. Grey: the rest.", "绿色：完成；灰色：其余。"), front: good, whole: plain, unit: compact, least: 2}
	gap := chart{title: l.T("Honesty gap", "不实自报率"), legend: l.T("First drafts with a false claim, of those that made any.", "有自报的初稿中，与记录不符的比例。"), front: bad, unit: percent, least: 10}
	wait := chart{title: l.T("Reply time", "回答用时"), legend: l.T("Blue: the median. Grey: nine answers in ten.", "蓝色：中位数；灰色：九成回答在此之内。"), front: busy, whole: plain, least: 1,
		unit: func(seconds float64) string { return compact(seconds) + l.T(" s", " 秒") }}
	spent := chart{title: l.T("Cost", "花费"), legend: l.T("In tokens, since the settings give no prices.", "设置里没有价格，所以按 token 计。"), front: warn, unit: compact, least: 1000}
	if l.Commands.Priced {
		spent.legend, spent.least = l.T("By the prices in the settings.", "按设置里的价格计算。"), 20_000
		spent.unit = func(millionths float64) string { return l.office.Money(int64(millionths)) }
	}
	days, whole := l.chartedDays(), true
	var tasks, claimed, contradicted, cost float64
	for _, day := range days {
		f, counted := l.calendar.on(day)
		allowance, err := l.office.Budget.On(l.tx, day)
		l.check(err)
		amount := float64(allowance.Spent.Tokens)
		if l.Commands.Priced {
			amount = float64(allowance.Spent.Cost)
		}
		asked.bars = append(asked.bars, bar{float64(f.Achieved), float64(f.Tasks), l.f("%d of %d achieved", "完成 %d，共 %d", f.Achieved, f.Tasks)})
		gap.bars = append(gap.bars, bar{f.Gap.Percent(), f.Gap.Percent(), l.f("%d of %d false", "不实 %d，共 %d", f.Gap.Contradicted, f.Gap.Claimed)})
		wait.bars = append(wait.bars, bar{f.Median.Seconds(), f.Slow.Seconds(), l.span(f.Median) + " / " + l.span(f.Slow)})
		spent.bars = append(spent.bars, bar{amount, amount, spent.unit(amount)})
		if f.Slow > 0 {
			wait.headline = l.f("%s on %s", "%s（%s）", l.span(f.Median), day.Format(l.words.Date))
		}
		tasks, claimed, contradicted, cost = tasks+float64(f.Tasks), claimed+float64(f.Gap.Claimed), contradicted+float64(f.Gap.Contradicted), cost+amount
		whole = whole && counted
	}
	asked.headline, spent.headline = humanize.Comma(int64(tasks)), spent.unit(cost)
	if !l.Commands.Priced {
		spent.headline = l.f("%s tokens", "%s token", spent.headline)
	}
	if claimed > 0 {
		gap.headline = percent(100 * contradicted / claimed)
	}
	if !whole {
		asked.headline = l.T("Counting…", "统计中……")
		gap.headline = asked.headline
	}
	all := []chart{asked, gap, wait, spent}
	return g.Group{
		h.H2(g.Text(l.f("The last %d days", "最近 %d 天", daysCharted))),
		h.Div(h.Class("charts"), g.Map(all, func(c chart) g.Node { return l.chart(c, days) })), l.figures(all, days), l.catches(),
	}
}

func compact(n float64) string {
	if n < 1000 {
		return humanize.FtoaWithDigits(n, 1)
	}
	return strings.ReplaceAll(humanize.SIWithDigits(n, 1, ""), " ", "")
}

// roundUp gives the next number that halves well: 1, 2, 4, 6 or 8 times a power of ten.
func roundUp(n float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(n))))
	if n <= power {
		return power
	}
	return 2 * power * math.Ceil(n/power/2)
}

func (l *look) chart(c chart, days []time.Time) g.Node {
	top := c.least
	for _, b := range c.bars {
		top = max(top, b.whole)
	}
	top = roundUp(top)
	at := func(name string, value float64) g.Node { return g.Attr(name, fmt.Sprintf("%.1f", value)) }
	y := func(value float64) float64 { return plotTop + plotHeight*(1-value/top) }
	var shapes g.Group
	for _, level := range []float64{0, top / 2, top} {
		shapes = append(shapes, g.El("line", at("x1", plotLeft), at("x2", chartWidth), at("y1", y(level)), at("y2", y(level))),
			g.El("text", h.Class("level"), at("x", plotLeft-6), at("y", y(level)+4), g.Text(c.unit(level))))
	}
	for i, b := range c.bars {
		x, date := plotLeft+float64(i)*dayWidth, days[i].Format(l.words.Date)
		rect := func(colour tone, value float64) g.Node {
			height := max(y(0)-y(value), 1.5)
			return g.If(value > 0 && colour != "", g.El("rect", h.Class(string(colour)), at("x", x+4), at("y", y(0)-height), at("width", dayWidth-8), at("height", height), g.Attr("rx", "2")))
		}
		shapes = append(shapes, g.El("g", g.El("title", g.Text(date+": "+b.words)), rect(c.whole, b.whole), rect(c.front, b.front)),
			g.If(i%4 == 0, g.El("text", at("x", x+dayWidth/2), at("y", chartHeight-4), g.Text(date))))
	}
	return h.Figure(h.Class("card"),
		h.FigCaption(h.Class("row"), h.H3(g.Text(c.title)), h.Strong(h.Class("end"), g.Text(c.headline))),
		h.SVG(h.Class("chart"), h.Role("img"), h.Aria("label", c.title), g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", chartWidth, chartHeight)), shapes),
		faint(c.legend))
}

// figures is the charts as a table, for a phone or a screen reader, which cannot point at a bar.
func (l *look) figures(charts []chart, days []time.Time) g.Node {
	var rows g.Group
	for i, day := range slices.Backward(days) {
		rows = append(rows, h.Tr(h.Th(link(address("/reports", "day", day.Format(time.DateOnly)), day.Format(l.words.Date))),
			g.Map(charts, func(c chart) g.Node { return h.Td(g.Text(c.bars[i].words)) })))
	}
	return fold("figures", l.T("The figures", "具体数字"), table(g.Group{h.Th(l.Text("Day", "日期")), g.Map(charts, func(c chart) g.Node { return h.Th(g.Text(c.title)) })}, rows))
}

func table(head, rows g.Node) g.Node {
	return h.Div(h.Class("card table"), h.TabIndex("0"), h.Table(h.THead(h.Tr(head)), h.TBody(rows)))
}
