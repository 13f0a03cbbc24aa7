"""Tours as files that need no server: a page that replays the stage, a site and a handout."""
