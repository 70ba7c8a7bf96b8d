"""One module of layers for each family of schemes. `signed` is what two of them share."""
