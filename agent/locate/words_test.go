package locate_test

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/leap-app/leap/agent/locate"
)

func init() { // -rapid.seed=0 on the command line explores other cases
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
}

// judge checks pairs written as "was | now", one or more a line with " ; " between them.
func judge(t *testing.T, pairs string, reworded, opposed bool) {
	t.Helper()
	for pair := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(pairs), "\n", " ; "), " ; ") {
		was, now, _ := strings.Cut(strings.TrimSpace(pair), " | ")
		if r, o := locate.Reworded(was, now), locate.Opposed(was, now); r != reworded || o != opposed {
			t.Errorf("%q to %q: reworded %v and opposed %v, want %v and %v", was, now, r, o, reworded, opposed)
		}
	}
}

func TestLabelsThatMeanTheSame(t *testing.T) {
	judge(t, `
		Save | Save changes ; Save | Save contact ; Save | Submit ; Save | Apply ; Save contact | Save changes ; Save | 💾 Save
		Save contact | Update contact ; Save contact | Submit ; Save contact | Save contact details ; Submit | Send ; Send | Send message
		Log in | Sign in ; Login | SIGN IN ; Sign up | Create an account ; Delete | Remove ; Delete contact | Remove this contact
		Add contact | + Create a new contact ; Pay | Pay now ; Next | Continue → ; Next » | Next › ; Search | Find… ; Add to cart | Add to basket
		E-mail | Email address ; Email | Enter your email ; Name | Full name ; Name | Your name * ; Surname | Last name ; Last name | Family name:
		Phone | Telephone number ; Qty | Quantity ; Zip | Postal code ; Zip | ZIP / Postal code ; City | Town or city ; Name | Name (required)
		Company | Name of company ; Order date | Date of order ; Work phone | Work telephone ; Address 1 | Address line 1 ; DOB | Date of birth
		Invoice no. | Invoice # ; U.S. | US ; Save password | Update password
		Don't save | Do not save ; Terms & conditions | Terms and Conditions ; Straße | STRAẞE * ; 保存 | 保存… ; + | +`, true, false)
}

func TestLabelsThatNameSomethingElse(t *testing.T) {
	judge(t, `
		Save | Delete ; Save | Help ; Save | Cancel ; Save | Don’t save ; Save | Save as… ; Save | Save draft ; Save | Save and send
		Save | Save for later ; Save | Send ; Save draft | Save ; Delete | Delete all ; Delete | Delete forever ; Submit | Submit and pay
		Approve | Reject ; Subscribe | Unsubscribe ; Agree | Disagree ; Select | Deselect ; Log in | Log out ; Sign in | Sign up ; Yes | No
		Next | Back ; Import | Export ; Reply | Reply all ; Zoom in | Zoom out ; Move ↑ | Move ↓ ; Zoom + | Zoom - ; Page < | Page >
		First name | Last name ; Name | Last name ; Name | Company name ; Name | Username ; Email | Confirm email ; Email | Phone
		Password | Repeat password ; Old password | New password ; Billing address | Shipping address ; Start date | End date ; From | To
		Address 1 | Address 2 ; Pay 1.50 | Pay 150 ; +1 | -1 ; Active | Inactive ; Accept | Accept all ; Vote | Vote no`, false, true)
}

func TestLabelsOfWhichWordsTellTooLittle(t *testing.T) {
	judge(t, `
		Ann Lee | Ann Leeds ; Delete | Delete account ; Delete file | Delete files ; Save contact | Save invoice ; Save | Save card
		Save | Done ; Save | Store ; Save | Apply now ; Save | Apply coupon ; Save invoice | Submit invoice ; Submit | Submit order
		Next | Finish ; Phone | Mobile ; Email | Work email ; Plan | Plan A ; Amount ($) | Amount (€) ; Weight (kg) | Weight (lb)
		Inbox (3) | Inbox (4) ; Search | Go ; Save | Save preferences ; Submit | Submit feedback ; Save coupon | Apply coupon
		C | C++ ; A | A- ; + | − ; Speichern | Löschen ; Cancel | Cancel order ; Continue | Continue with Google ; Your | My ; Address | Address 2`, false, false)
	if locate.Reworded("", "") || locate.Reworded("Save", "") || locate.Opposed("Save", "") {
		t.Error("an empty label says something")
	}
}

func TestWordsAreConsistent(t *testing.T) {
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields("save submit send delete not all the a of or enter name email contact changes 1 → *")))
	label := rapid.Map(rapid.SliceOfN(word, 0, 4), func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		a, b := label.Draw(t, "a"), label.Draw(t, "b")
		if locate.Reworded(a, b) != locate.Reworded(b, a) || locate.Reworded(a, b) && locate.Opposed(a, b) || locate.Opposed(a, a) {
			t.Fatal("the judgements contradict one another")
		}
	})
}
