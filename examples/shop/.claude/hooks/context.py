import json

print(json.dumps({"additionalContext": "Amounts are stored in cents."}))
