"""The steps that find a grid in a file: brackets, titles, rulers and spacing come off."""
