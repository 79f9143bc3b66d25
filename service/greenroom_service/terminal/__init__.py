"""`greenroom play`: any game in a terminal, drawn from the API's words and forms."""
