package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"reins/configs"
	"reins/internal/literal"
	"reins/internal/llm"
)

const (
	modelPath = "/model"
	handOver  = 2 * time.Second // for the reload, so that the next page shows its effect
)

// ModelForm is what the owner typed. An empty field keeps what is set.
type ModelForm struct{ Provider, BaseURL, Key, Name string }

// Fault is something wrong with a model, and how to mend it.
type Fault struct{ What, Fix string }

// ModelPage sets the model up, or changes it. It never shows a key.
type ModelPage struct {
	Now    configs.Models
	Faults []Fault // of an earlier attempt
	// Save tests a form, and puts it in force. If it reports false, the faults say why.
	Save func(context.Context, *configs.Phrases, ModelForm) (saved bool, _ []Fault)
}

// Mount adds the page and its place in the menu.
func (m ModelPage) Mount(c *Console) {
	var saving sync.Mutex
	c.Section(modelPath, "Model", "模型")
	c.Page(modelPath, m.blank)
	c.Action(modelPath, func(v *Visit) (Outcome, error) {
		saving.Lock()
		defer saving.Unlock()
		form := ModelForm{v.Field("provider"), v.Field("base_url"), v.Field("api_key"), v.Field("name")}
		reloading := serverEnd(v)
		saved, faults := m.Save(v.Context(), v.Phrases(), form)
		if !saved {
			page := m.page(v, form, faults)
			page.Status = http.StatusUnprocessableEntity
			return Outcome{Page: &page}, nil
		}
		select {
		case <-reloading:
		case <-time.After(handOver):
		}
		done := Outcome{Next: "/", Notice: v.T("The model passed its test, and is saved. The bot uses it as soon as no tool is running.",
			"模型通过了测试，已保存。等手头的工具调用结束就会生效。")}
		if !m.Now.HasModel() {
			done.Notice = v.T("The model passed its test, and is saved. `reins init` adds search and a channel.", "模型通过了测试，已保存。要添加搜索和渠道，请运行 `reins init`。")
		}
		for _, fault := range faults {
			done.Notice += "\n\n" + literal.Span(fault.What) + " " + fault.Fix
		}
		return done, nil
	})
}

// MountAlone makes it the first page too.
func (m ModelPage) MountAlone(c *Console) {
	m.Mount(c)
	c.Page("/{$}", m.blank)
}

func (m ModelPage) blank(v *Visit) (Page, error) {
	return m.page(v, ModelForm{Name: m.Now.Model.Name}, m.Faults), nil
}

func (m ModelPage) page(v *Visit, form ModelForm, faults []Fault) Page {
	title, about := v.T("Set up the model", "设置模型"), v.Text("reins needs a model that can call tools. The bot starts once one has passed a test.",
		"reins 需要一个支持工具调用的模型。通过测试后，机器人就会启动。")
	noPreset, ofKey := v.T("Another: give its address", "其他：请填写地址"), v.T("A local server may need none.", "本机的模型服务通常不需要。")
	if now := m.Now.Model; m.Now.HasModel() {
		title, about = v.T("Model", "模型"), g.Group{v.Text("In use: ", "正在使用："), h.Code(g.Text(now.Name)), g.Text(" · " + now.Host())}
		noPreset, ofKey = v.T("As now, or the address below", "不变，或用下面的地址"), v.T("Leave it empty to keep the key. It is not kept for a new address.", "留空则不变。换了地址的话，原来的 key 不会沿用。")
	}
	if form.Key != "" {
		ofKey = v.T("Type it again: a key is never sent back to the page.", "请重新输入：key 不会回传到页面上。")
	}
	field := func(label, hint string, control g.Node) g.Node {
		return h.Label(h.Class("field"), h.Strong(g.Text(label)), control, g.If(hint != "", h.Span(h.Class("faint"), g.Text(hint))))
	}
	input := func(name string, more ...g.Node) g.Node {
		return h.Input(h.Name(name), h.AutoComplete("off"), g.Attr("autocapitalize", "off"), g.Attr("spellcheck", "false"), g.Group(more))
	}
	return Page{Title: title, Body: g.Group{
		g.Map(faults, func(f Fault) g.Node {
			return h.Div(h.Class("notice bad"), h.Role("alert"), focused(), h.P(h.Class("text"), g.Text(f.What)), g.If(f.Fix != "", h.P(h.Strong(g.Text(f.Fix)))))
		}),
		h.P(about),
		v.Form(modelPath, h.Class("card"),
			field(v.T("Provider", "服务商"), "", h.Select(h.Name("provider"), h.Option(h.Value(""), g.Text(noPreset)), g.Map(llm.Providers(), func(p llm.Provider) g.Node {
				return h.Option(h.Value(p.Name), g.If(p.Name == form.Provider, h.Selected()), g.Text(p.Name+" · "+llm.Endpoint{BaseURL: p.BaseURL}.Host()))
			}))),
			field(v.T("Address", "地址"), v.T("Any OpenAI-compatible server; it usually ends in /v1. Leave it empty for the provider's own.", "任何兼容 OpenAI 接口的服务，通常以 /v1 结尾。留空则用服务商的默认地址。"),
				input("base_url", h.Value(form.BaseURL), g.Attr("inputmode", "url"))),
			field("API key", ofKey, input("api_key", h.Type("password"))),
			field(v.T("Model name", "模型名称"), v.T("As the provider spells it.", "按服务商的写法填写。"), input("name", h.Value(form.Name), h.Required())),
			h.Div(h.Class("row"), h.Button(h.Class("primary"), v.Text("Test and save", "测试并保存")),
				h.Span(h.Class("faint"), v.Text("The test makes a few short calls, and may take a minute.", "测试会简短地调用几次模型，可能要等一会儿。"))),
		),
	}}
}
