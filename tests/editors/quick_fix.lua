-- Run by tests/lsp/test_editors.py on an open hook script whose fourth line it types over.
-- Prints what it saw as JSON.

local function wait(what, condition)
  assert(vim.wait(20000, condition, 20), "timed out waiting for " .. what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

local function run()
  local seen = {}
  wait("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "hooklint" }) > 0
  end)

  press("4G^Cexit 1<Esc>")
  wait("the diagnostic", function()
    seen.diagnostics = vim.tbl_map(function(each)
      return { code = each.code, line = each.lnum + 1 }
    end, vim.diagnostic.get(0, { lnum = 3 }))
    return vim.iter(seen.diagnostics):any(function(each)
      return each.code == "exit-1-does-not-block"
    end)
  end)

  vim.ui.select = function(items, _, choose)
    choose(items[1], 1)
  end
  press("gra")
  wait("the fix", function()
    return not vim.api.nvim_get_current_line():find("exit 1")
  end)
  wait("the diagnostic to go", function()
    return #vim.diagnostic.get(0) == 0
  end)
  vim.cmd("silent write")
  io.stdout:write(vim.json.encode(seen))
end

local ok, problem = pcall(run)
if not ok then
  io.stderr:write(problem, "\n")
end
vim.cmd(ok and "qall!" or "cquit")
