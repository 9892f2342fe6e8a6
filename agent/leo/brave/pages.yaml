# Where Brave's pages are, and how their parts are found. Selectors are CSS. They see through shadow roots and
# into the transcript's frame, and match only what is shown. Where one element is needed, earlier alternatives win.
leo:
  address: 'brave://leo-ai'
  resume: 'brave://leo-ai/{conversation}'
  # A regular expression, tried on the frame's address and then on the tab's.
  conversation_id: '[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}'
  input: '[data-testid="leo-input"], [data-test-id="leo-input"], [data-editor][contenteditable], textarea'
  send: '[data-testid="leo-submit-button"], [data-test-id="leo-submit-button"]'
  generating: >-
    [data-testid="stop-generation-button"], [data-test-id="stop-generation-button"], leo-icon[name="stop-circle"],
    [data-testid="leo-submit-button"] leo-icon[name]:not([name="arrow-up"]),
    [data-test-id="leo-submit-button"] leo-icon[name]:not([name="arrow-up"])
  frame: >-
    [data-testid="conversation-entries-iframe"], [data-test-id="conversation-entries-iframe"],
    iframe[src*="leo-ai-conversation-entries"]
  question: '[data-testid="human-turn"], [data-test-id="human-turn"]'
  reply: '[data-testid="assistant-turn"], [data-test-id="assistant-turn"]'
  error: >-
    leo-alert[type="error"], leo-alert[type="warning"], leo-alert:not([type]), [role="alert"]:not(leo-alert, leo-alert *),
    h4:containsOwn("rate limit")
  model_menu: '[data-testid="anchor-button"], [data-test-id="anchor-button"]'
  all_models: '[data-testid="show-all-models-button"], [data-test-id="show-all-models-button"]'
  # The entry whose data-key is brave.model is pressed.
  model: 'leo-menu-item[data-key], leo-menu-item [data-key]'
  # What is no part of a reply.
  ignore: &furniture >-
    button, leo-button, leo-buttonmenu, leo-icon, svg, [role="button"], [aria-hidden="true"], .linenumber, .line-number,
    .react-syntax-highlighter-line-number, .hljs-ln-numbers
search:
  # These follow brave.search_url. If an address has no {query}, the query is typed into the page.
  quick: '/ask?q={query}&source=llmSuggest'
  deep: '/ask?enable_research=true'
  input: 'textarea[aria-label="Search"], input[aria-label="Search"], textarea'
  answer: '.ask-center-content, #chatllm-content, .prose'
  generating: '.streaming, .ask-center-content.loading, .ask-center-content .loading, [aria-busy="true"], button[aria-label^="Stop"]'
  # A regular expression for a first or last line that stands in for the answer.
  placeholder: '(?i)^(searching|analy[sz]ing|answering|thinking|researching)\b[^.!?]{0,60}(\.\.\.|…)?$'
  source: '.source-item a[href], [class*="source"] a[href], a[class*="source"][href], .ask-center-content a[href]'
  captcha: '[id*="captcha"], [class*="captcha"], form[action*="captcha"], iframe[src*="captcha"]'
  error: '[role="alert"]'
  ignore: *furniture
