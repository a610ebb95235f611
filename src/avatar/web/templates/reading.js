// Opens a chapter at a place, and reports the place as the reader scrolls. A place is the end of a sentence.
const PAUSE = 200 // milliseconds
const LINE = 20 // pixels

export default ({ parentElement, data, setTriggerValue }) => {
  const box = parentElement.querySelector('.stHtml')
  const isNew = !box.markup
  if (box.markup !== data.markup) box.innerHTML = box.markup = data.markup
  if (!isNew) return

  const page = () => document.querySelector('.stMain')
  const ends = () => [...box.querySelectorAll('[data-at]')]
  const below = (end) => end.getBoundingClientRect().top - document.querySelector('.st-key-bar').getBoundingClientRect().bottom
  const atTop = () => Number(ends().findLast((end) => below(end) < LINE)?.dataset.at ?? data.start)

  // The page may shift while the last one is cleared away, so it is held until the reader moves.
  let isHeld = true, reported, timer
  const hold = () => {
    if (!isHeld || !box.isConnected) return
    const end = ends().findLast((each) => each.dataset.at <= data.offset)
    page().scrollTo(0, end ? page().scrollTop + below(end) - LINE / 2 : 0)
    reported = atTop()
    requestAnimationFrame(hold)
  }
  const report = () => {
    if (!isHeld && box.isConnected && atTop() !== reported) setTriggerValue('report', (reported = atTop()))
  }
  const listening = new AbortController()
  const on = (name, act) => document.addEventListener(name, act, { capture: true, passive: true, signal: listening.signal })
  for (const name of ['wheel', 'touchmove', 'keydown', 'pointerdown']) on(name, () => (isHeld = false))
  setTimeout(() => (isHeld = false), 5 * PAUSE)
  // Before they leave; but never beside a button's press, which Streamlit would take for part of the report.
  on('pointerdown', (event) => (event.target.closest('.st-key-bar') ? report() : clearTimeout(timer)))
  on('scroll', () => {
    if (!box.isConnected) listening.abort()
    const share = page().scrollTop / (page().scrollHeight - page().clientHeight) || 0
    document.querySelector('.st-key-bar').style.setProperty('--read', `${100 * share}%`)
    clearTimeout(timer)
    timer = setTimeout(report, PAUSE)
  })
  hold()
}
