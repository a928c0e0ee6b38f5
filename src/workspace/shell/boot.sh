IFS= read -r -d "" script; eval "$script"
