"""What is true of every lesson. It names none of them."""
