"""What the dashboard adds to Streamlit's server."""
