package host_test

import (
	"testing"

	"github.com/leap-app/leap/host"
)

func TestALinksAddressKeepsNoSecret(t *testing.T) {
	for address, want := range map[string]string{
		"https://Shop.example/help/returns-and-refunds-policy/": "shop.example/help/returns-and-refunds-policy",
		"http://shop.example:8080/orders/12":                    "shop.example:8080/orders/12",
		"https://ann:pw@shop.example/":                          "shop.example",
		"https://shop.example/cart?session=1#top":               "shop.example/cart…",
		"https://shop.example/cart#":                            "shop.example/cart…",
		"https://shop.example/cart;jsessionid=a":                "shop.example…",
		"https://shop.example/reset/9f86d081884c7d65/confirm":   "shop.example/reset…",
		"https://shop.example/s/qwhzkdlsoeurmvncbxya":           "shop.example/s…",
		"https://shop.example/users/ann%40mail.example":         "shop.example/users…",
		"mailto:ann@mail.example":                               "",
		"javascript:pay('s3cret')":                              "",
		"https://%zz":                                           "",
	} {
		if got := host.LinkAddress(address); got != want {
			t.Errorf("%s is kept as %q, want %q", address, got, want)
		}
	}
}
