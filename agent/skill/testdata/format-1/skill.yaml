format: 1
name: file-invoice
description: File an invoice
triggers: [file an invoice]
start: https://books.example/new
parameters:
  - {name: customer, type: text, example: "Zoë: 李 #1"}
  - {name: notes, type: long text, example: "Two lines,\nthe second of which is long enough that a YAML writer might choose to fold it somewhere along the way."}
  - {name: due, type: date, example: "2031-04-09"}
  - {name: terms, type: choice, example: Net 30, options: [Net 30, "yes", "60"]}
  - {name: urgent, type: boolean, example: "true", pinned: true}
  - {name: file, type: path}
  - {name: pin, type: secret}
steps:
  - do: open
    in: {app: chromium}
    value: https://books.example/new
  - do: read
    in: {app: mousepad, window: "{{*}}ledger", document: .txt}
    target: {role: text}
    before: "Total: "
    after: " EUR"
    into: total
  - do: fill
    in: {app: chromium, origin: "https://books.example"}
    target: {role: text field, label: Customer, evidence: e1}
    value: "{{customer}}"
  - do: fill
    in: {app: chromium, origin: "https://books.example"}
    target: {role: text area, label: Notes}
    value: "{{notes}} {{total}}, due {{due}} {{{}}"
    append: true
  - do: fill
    in: {app: chromium, origin: "https://books.example"}
    target: {role: password field, label: PIN}
    value: "{{pin}}"
  - do: choose
    in: {app: chromium, origin: "https://books.example"}
    target: {role: choice, label: Terms}
    value: "{{terms}}"
  - do: tick
    in: {app: chromium, origin: "https://books.example"}
    target: {role: checkbox, label: Urgent}
    value: "{{urgent}}"
  - do: drag
    in: {app: chromium, origin: "https://books.example"}
    target: {role: cell, label: Draft, row: "{{customer}}"}
    to: {role: list, label: Outbox}
    commits: true
  - do: press
    in: {app: chromium, origin: "https://books.example"}
    target: {role: button, label: File}
    count: 2
    commits: true
    expect:
      - {sign: shows, text: "Filed as {{#}}"}
      - {sign: clears}
    doubt: the screen was changing
  - do: menu
    in: {app: mousepad}
    target: {role: text area}
    path: [Export, As text]
    button: right
    expect: [{sign: opens, text: Save}]
  - do: key
    in: {app: mousepad, dialog: Save}
    key: return
    expect: [{sign: closes}, {sign: writes, text: "{{file}}"}, {sign: title, text: "{{file|base}}"}]
  - do: keypad
    in: {app: galculator}
    value: "{{total}}"
    echoed: true
  - do: type
    in: {app: galculator}
    value: "*2="
