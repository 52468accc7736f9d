"""`pywidget report`: what a gateway was used for, and what its visitors did not like."""
