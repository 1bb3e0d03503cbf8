"""The Streamlit pages that `bdlearn app` opens. Each is a script, so import none of them."""
