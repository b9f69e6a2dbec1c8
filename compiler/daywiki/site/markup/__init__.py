"""From a parsed file to HTML with holes. Nothing here looks at a second file."""
