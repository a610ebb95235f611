export default (it) => { it.parentElement.querySelector('.stHtml').innerHTML = it.data.markup }
