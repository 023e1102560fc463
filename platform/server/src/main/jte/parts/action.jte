@param String label
@param String url
@param String look = null
@param String confirm = null
<button type="button" class="${look}" hx-post="${url}" hx-target="#notice" hx-sync="this:drop" hx-confirm="${confirm}">${label}</button>
