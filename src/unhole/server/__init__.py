"""The HTTP API and the browser editor. `app` assembles them, and `running` puts them on a socket."""
