"""One user task a module. Pages, commands and the Python names all call these."""
