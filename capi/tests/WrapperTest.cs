// Uses every wrapper of Ludo.cs. It prints a record, and the native review of it must have the figures that follow.

using System;
using System.IO;
using System.Linq;
using LudoRL;

static class WrapperTest
{
    static void Expect(bool holds, string what)
    {
        if (!holds) throw new Exception("expected " + what);
    }

    static void Refused(Action call, Status status, string cause)
    {
        try { call(); }
        catch (LudoException error)
        {
            Expect(error.Status == status && error.Message.Contains(cause), $"{cause}, and got {error.Message}");
            return;
        }
        throw new Exception("expected a refusal for " + cause);
    }

    static void JudgesAPosition(Agent network)
    {
        var game = new Game(Rules.Parse("classic"), 2);
        game.Position = new Position(new[] { new[] { -1, 8, 22, 47 }, new[] { 40, 2, -1, -1 } }, 0);
        Move[] moves = game.Moves(6);
        Expect(moves.Length == 4 && moves[1].Captures(1, 0) && moves[1].Position.Step(1, 0) == -1, "a capture");
        Explanation[] hint = game.Explain(network, 6);
        Expect(hint[0].Tags.HasFlag(Tags.Enters) && hint[1].Tags.HasFlag(Tags.Captures) && hint[1].To == 14, "tags");
        Expect(hint[2].Lost == 0 && hint[0].Lost > 0 && game.Choose(network, 6) == 2, "the other capture to be best");
        Reason missed = hint[0].Reasons[0];
        Expect(hint[0].ComparedWith == 2 && missed.Kind == ReasonKind.Capture && missed.OtherValue == 3, "a reason");
        Expect(missed.Words == "misses a capture that sets the enemy back 3 squares", "its words");
        Expect(game.Choose(network, 6, new Search { Milliseconds = 20 }) == 2, "the same under a time limit");
        Expect(game.Evaluate(network).Length == 2 && Math.Abs(game.Evaluate(network).Sum() - 1) < 1e-4, "chances");
        Expect(game.StepAt(3, 40) == 15, "a step");

        Refused(() => game.Play(3, 0), Status.IllegalMove, "cannot move");
        Refused(() => game.Choose(network, 6, new Search { Skill = 11 }), Status.BadArgument, "1 to 10");
        Refused(() => game.Choose(null, 6), Status.BadArgument, "null");
        Refused(() => game.Position = new Position(new[] { new[] { 1 }, new[] { 2 } }, 0), Status.BadArgument, "needs 4 steps");
        Refused(() => game.Position = default(Position), Status.BadArgument, "players");
        Refused(() => Rules.Parse("mensch ärgere"), Status.BadArgument, "ärgere");
        Refused(() => Agent.Load(new byte[9]), Status.BadFile, "evaluator");
        Refused(() => Agent.Load(null), Status.BadArgument, "null");
        game.Play(6, 1);
        game.Undo();
        Expect(game.Position.Step(1, 0) == 40, "the victim back");
        game.Dispose();
        try { game.Undo(); }
        catch (ObjectDisposedException) { return; }
        throw new Exception("expected a disposed game to be refused");
    }

    static void Main(string[] arguments)
    {
        using (Agent network = Agent.Load(File.ReadAllBytes(arguments[0])), easy = Agent.Level("easy"))
        using (var game = new Game(network.Rules, network.Players, starter: 1))
        {
            JudgesAPosition(network);
            for (ulong number = 0; !game.IsOver; number++)
            {
                int roll = Game.Roll(7, number);
                game.Play(roll, game.Position.Turn == 0 ? game.Choose(network, roll, new Search { Skill = 3 }) : game.Choose(easy, roll));
            }
            Console.WriteLine(game.ToRecord());
            foreach (SideReview side in new Game(game.ToRecord()).Review(network))
                Console.WriteLine($"{side.Choices} {side.Mistakes} {side.Worst[0].Number} {Math.Floor(1000.0 * side.Luck)}");
        }
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
