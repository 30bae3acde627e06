"""The app: `streamlit run app.py`."""

from linkedvae.ui import shell

shell.run()
