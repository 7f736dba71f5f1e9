"""What a service runs. Importing it needs only `zhadv.core`, numpy, safetensors and regex."""
