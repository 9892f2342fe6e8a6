package locate

// kind is the part that a term plays in a label.
type kind uint8

const (
	plain     kind = iota // a word that the lexicon does not know
	filler                // adds nothing
	act                   // what a control does
	datum                 // what a field holds
	qualifier             // which of several, or how much
	negation
	number
)

// term is a word or set phrase. Synonyms have one name. Terms of one family
// are no synonyms, but a redesign may well put one for the other.
type term struct {
	kind         kind
	name, family string
}

// longestPhrase is the length of the longest phrase that lookUp knows.
const longestPhrase = len("mobile phone number")

// lookUp returns the term for an English word or phrase in lower case.
func lookUp(phrase string) (term, bool) {
	if name, family := actOf(phrase); family != "" {
		return term{act, name, family}, true
	}
	if name, family := datumOf(phrase); family != "" {
		return term{datum, name, family}, true
	}
	if name := qualifierOf(phrase); name != "" {
		return term{qualifier, name, name}, true
	}
	switch phrase {
	case "the", "your", "my", "please", "click to", "click here to", "tap to":
		return term{kind: filler}, true
	case "not", "dont", "do not", "no", "never", "without", "non":
		return term{negation, "not", "not"}, true
	}
	return term{}, false
}

// proceed is the family of the acts that carry a form forward.
const proceed = "proceed"

func actOf(phrase string) (name, family string) {
	switch phrase {
	case "save", "submit", "apply", "update", "store", "send", "confirm", "done", "finish", "yes", "go", "apply now", "get started":
		return phrase, proceed
	case "ok", "okay":
		return "ok", proceed
	case "next", "continue", "proceed", "next step", "go on":
		return "next", proceed
	case "add", "create", "add new", "create new", "add a new", "create a new":
		return "add", proceed
	case "sign up", "signup", "register", "create account", "create an account", "create your account":
		return "sign up", "sign up"
	case "join", "enroll", "enrol":
		return phrase, "sign up"
	case "log in", "login", "log on", "logon", "sign in", "signin", "sign on":
		return "log in", "log in"
	case "log out", "logout", "log off", "logoff", "sign out", "signout", "sign off":
		return "log out", "log out"
	case "delete", "remove":
		return "delete", "delete"
	case "trash", "erase", "destroy", "purge", "move to trash":
		return phrase, "delete"
	case "cancel", "close", "dismiss", "not now", "no thanks", "skip":
		return phrase, "cancel"
	case "clear", "reset":
		return phrase, "clear"
	case "back", "go back", "previous", "prev", "previous step":
		return "back", "back"
	case "edit", "modify", "change":
		return "edit", "edit"
	case "search", "find", "look up", "lookup":
		return "search", "search"
	case "accept", "agree", "i accept", "i agree":
		return "accept", "accept"
	case "approve", "allow":
		return phrase, "accept"
	case "reject", "decline", "deny", "refuse":
		return "reject", "reject"
	case "buy", "purchase":
		return "buy", "pay"
	case "pay", "checkout", "place order":
		return phrase, "pay"
	case "add to cart", "add to basket", "add to bag":
		return "add to cart", "add to cart"
	case "help", "support", "faq":
		return phrase, "help"
	case "view", "show", "see", "display":
		return "view", "open"
	case "open", "expand":
		return phrase, "open"
	case "hide", "collapse":
		return phrase, "hide"
	case "refresh", "reload":
		return "refresh", "refresh"
	case "retry", "try again":
		return "retry", "retry"
	case "quit", "exit":
		return "quit", "quit"
	case "select", "choose", "pick":
		return "select", "select"
	case "enable", "turn on", "switch on", "activate":
		return "enable", "enable"
	case "disable", "turn off", "switch off", "deactivate":
		return "disable", "disable"
	case "download", "export":
		return phrase, "download"
	case "upload", "import", "attach":
		return phrase, "upload"
	case "copy", "duplicate", "clone":
		return phrase, "copy"
	case "publish", "post":
		return phrase, "publish"
	case "archive", "restore", "discard", "revert", "undo", "redo", "print", "preview", "share", "reply", "forward", "cut", "paste",
		"move", "rename", "replace", "merge", "block", "subscribe", "refund", "transfer", "withdraw", "deposit", "sell", "donate",
		"upgrade", "downgrade", "install", "stop", "pause", "restart", "revoke", "suspend", "schedule", "lock", "invite", "overwrite":
		return phrase, phrase
	}
	return "", ""
}

func datumOf(phrase string) (name, family string) {
	switch phrase {
	case "name", "full name", "fullname", "first and last name":
		return "name", "name"
	case "first name", "firstname", "given name", "given names", "forename":
		return "first name", "first name"
	case "last name", "lastname", "surname", "family name":
		return "last name", "last name"
	case "username", "user name", "login name":
		return "username", "username"
	case "user id", "userid":
		return "user id", "username"
	case "email", "e mail", "email address", "e mail address":
		return "email", "email"
	case "phone", "telephone", "tel", "phone number", "telephone number", "phone no", "tel no", "telephone no":
		return "phone", "phone"
	case "mobile", "mobile phone", "mobile number", "mobile phone number", "cell phone", "cellphone", "cell phone number":
		return "mobile", "phone"
	case "company", "company name", "organisation", "organization", "organisation name", "organization name", "business name":
		return "company", "company"
	case "zip", "zip code", "zipcode", "postal code", "postcode", "post code":
		return "zip", "zip"
	case "address", "street address", "address line":
		return "address", "address"
	case "street":
		return phrase, "address"
	case "city", "town":
		return "city", "city"
	case "state", "province", "region", "county":
		return phrase, "state"
	case "quantity", "qty":
		return "quantity", "amount"
	case "amount", "amt":
		return "amount", "amount"
	case "price", "cost", "total":
		return phrase, "amount"
	case "date of birth", "birth date", "birthdate", "birthday", "dob":
		return "birthday", "birthday"
	case "note", "notes", "comment", "comments", "remark", "remarks":
		return "notes", "notes"
	case "description", "desc":
		return "description", "notes"
	case "message":
		return phrase, "notes"
	case "subject", "title", "job title":
		return phrase, "title"
	case "website", "web site", "web address", "website url", "website address":
		return "website", "website"
	case "url":
		return phrase, "website"
	case "department", "dept":
		return "department", "department"
	case "card number", "credit card number", "card no":
		return "card number", "card number"
	case "cvv", "cvc":
		return "cvv", "cvv"
	case "password", "pin", "fax", "country", "middle name", "nickname", "age", "date", "time", "day", "month", "year",
		"iban", "tax", "discount", "width", "height", "weight", "cc", "bcc", "latitude", "longitude":
		return phrase, phrase
	}
	return "", ""
}

func qualifierOf(phrase string) string {
	switch phrase {
	case "shipping", "delivery":
		return "shipping"
	case "min", "minimum":
		return "min"
	case "max", "maximum":
		return "max"
	case "all", "everything", "every":
		return "all"
	case "permanently", "forever":
		return "forever"
	case "confirmation", "repeat", "retype", "re enter", "reenter", "again":
		return "again"
	case "billing", "start", "end", "first", "last", "home", "work", "old", "new", "current", "primary", "secondary", "from", "to",
		"arrival", "departure", "sender", "recipient", "net", "gross", "public", "private", "debit", "credit", "monthly", "yearly",
		"on", "off", "in", "out", "up", "down", "left", "right", "more", "less", "before", "after", "ascending", "descending",
		"as", "draft", "later", "selected":
		return phrase
	}
	return ""
}

// widens reports whether a qualifier makes another act or datum of any label that it joins.
func widens(name string) bool {
	switch name {
	case "all", "forever", "again", "as", "draft", "later":
		return true
	}
	return false
}

// implied reports whether an act that is named alone already means doing it to object.
func implied(act, object string) bool {
	switch act {
	case "save", "submit", "apply", "update", "store":
		switch object {
		case "changes", "edits", "form", "details", "record", "entry", "data", "information", "info", "item":
			return true
		}
	case "send":
		return object == "message" || object == "form"
	case "delete", "add", "edit":
		return object == "item" || object == "entry"
	case "next", "back":
		return object == "page"
	}
	return false
}

// kept reports whether a word names what a form is commonly about, so that
// "Save" on that form means saving it. A card, a search or cookie settings are saved besides.
func kept(object string) bool {
	switch object {
	case "contact", "customer", "client", "person", "employee", "member", "user", "lead", "supplier", "vendor", "student", "patient",
		"profile", "product", "project", "task", "ticket", "event", "notes", "document", "file",
		"invoice", "expense", "request", "response", "answer", "answers":
		return true
	}
	return false
}
