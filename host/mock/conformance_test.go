package mock_test

import (
	"slices"
	"testing"

	"github.com/leap-app/leap/host/hosttest"
	"github.com/leap-app/leap/host/mock"
)

func TestConformance(t *testing.T) {
	for kind, url := range map[string]string{"native": "", "page": "https://tickets.example/book"} {
		t.Run(kind, func(t *testing.T) {
			hosttest.Run(t, func(t *testing.T) hosttest.Desk {
				form := mock.Practice()
				form.URL = url
				var booked []string
				name, book := form.Find("Name"), form.Find("Book")
				save := book.OnPress
				book.OnPress = func() { booked = append(booked, name.Value); save() }
				desk := mock.New(form)
				return hosttest.Desk{Host: desk, URL: url, Type: desk.Person().Type,
					Click: func(label string) {
						if err := desk.Person().Click(label); err != nil {
							t.Fatal(err)
						}
					},
					Booked:     func() (names []string) { desk.Edit(func() { names = slices.Clone(booked) }); return names },
					RemoveName: func() { desk.Edit(func() { form.Widgets = form.Widgets[1:] }) },
				}
			})
		})
	}
}
