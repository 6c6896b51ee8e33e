"""When things run. Jobs hold no state: any number of workers may run, and any may die."""
