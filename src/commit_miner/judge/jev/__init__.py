"""The back end that asks Jev, or any other host that speaks `/v1/systemone`."""
