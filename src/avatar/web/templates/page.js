// What Streamlit leaves undone: the address, where a page opens, and double clicks.
const scroller = () => document.querySelector('.stMain')
const isChat = () => document.querySelector('.stChatInput')

function listen() {
  // By the second click of a pair, another button may lie under the pointer.
  document.addEventListener('click', (event) => {
    if (event.detail > 1 && event.target.closest('.stButton, .stFormSubmitButton')) {
      event.stopPropagation()
      event.preventDefault()
    }
  }, true)
  // Streamlit follows a reply only if the page was at its foot when the message was sent.
  const toFoot = () => scroller().scrollTo(0, scroller().scrollHeight)
  document.addEventListener('keydown', (e) => e.key === 'Enter' && e.target.closest('.stChatInput') && toFoot(), true)
  document.addEventListener('click', (e) => e.target.closest('.stChatInput button, .st-key-tools .stButton') && toFoot(), true)
}

export default ({ data }) => {
  const before = window.avatarPage ?? (listen(), {})
  window.avatarPage = data
  // Replaced, so that the browser's Back button goes from page to page.
  const query = String(new URLSearchParams(data.address))
  history.replaceState(history.state, '', location.pathname + (query && `?${query}`))
  if (data.page !== before.page && data.page !== 'Read' && !isChat()) scroller().scrollTo(0, 0)
  else if (data.done !== before.done) {
    setTimeout(() => document.querySelector('.st-key-outcome')?.scrollIntoView({ block: 'nearest' }), 100)
  }
}
