@param String name
@param String label
@param boolean checked
<label class="tick"><input type="checkbox" name="${name}" checked="${checked}">${label}</label>
