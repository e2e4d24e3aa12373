function on_step() show("from a file") end
