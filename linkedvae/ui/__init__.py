"""The app's state, shared widgets and components. Only this package, `pages/` and `app.py` touch Streamlit."""
