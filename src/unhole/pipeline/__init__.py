"""From a picture and a hole to a filled picture, for every method and every interface."""
