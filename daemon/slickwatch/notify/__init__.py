"""Routes: tells people of what the stored feed holds, by e-mail, chat or pager."""
